// Package ordered spreads work over goroutines and takes the results in their
// original order, so that the outcome does not depend on the number of jobs.
package ordered

import (
	"context"
	"errors"
	"iter"

	"golang.org/x/sync/errgroup"
)

// ErrStop ends Map early, without an error, when consume returns it.
var ErrStop = errors.New("stop")

// Map runs a worker on each task and gives the results to consume in order. It
// calls newWorker once for each job. Only a few results wait at any time.
func Map[Task, Result any](
	ctx context.Context, jobs int, tasks iter.Seq[Task],
	newWorker func() func(context.Context, Task) (Result, error), consume func(Result) error,
) error {
	type order struct {
		task  Task
		reply chan Result
	}
	const waitingPerJob = 4
	orders, replies := make(chan order, jobs), make(chan chan Result, waitingPerJob*jobs)
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error {
		defer close(orders)
		defer close(replies)
		for task := range tasks {
			reply := make(chan Result, 1)
			if !send(ctx, replies, reply) || !send(ctx, orders, order{task, reply}) {
				return ctx.Err()
			}
		}
		return nil
	})
	for range jobs {
		group.Go(func() error {
			work := newWorker()
			for o := range orders {
				result, err := work(ctx, o.task)
				if err != nil {
					return err
				}
				o.reply <- result
			}
			return nil
		})
	}
	group.Go(func() error { return drain(ctx, replies, consume) })
	if err := group.Wait(); !errors.Is(err, ErrStop) {
		return err
	}
	return nil
}

func send[T any](ctx context.Context, to chan<- T, value T) (ok bool) {
	select {
	case to <- value:
		return true
	case <-ctx.Done():
		return false
	}
}

func drain[Result any](ctx context.Context, replies <-chan chan Result, consume func(Result) error) error {
	for reply := range replies {
		select {
		case result := <-reply:
			if err := consume(result); err != nil {
				return err
			}
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return nil
}
