package ordered

import (
	"context"
	"errors"
	"runtime"
	"testing"
)

func count(yield func(int) bool) {
	for n := 0; yield(n); {
		n++
	}
}

func TestResultsComeInOrderUntilStopped(t *testing.T) {
	square := func(_ context.Context, n int) (int, error) {
		for range n % 7 {
			runtime.Gosched()
		}
		return n * n, nil
	}
	next := 0
	err := Map(t.Context(), 5, count, func() func(context.Context, int) (int, error) { return square }, func(got int) error {
		if got != next*next {
			t.Errorf("result %d is %d", next, got)
		}
		if next++; next == 500 {
			return ErrStop
		}
		return nil
	})
	if err != nil || next != 500 {
		t.Errorf("got %d results and %v", next, err)
	}
}

func TestAWorkersErrorEndsTheRun(t *testing.T) {
	broken := errors.New("broken")
	work := func(_ context.Context, n int) (int, error) { return n, map[int]error{9: broken}[n] }
	err := Map(t.Context(), 3, count, func() func(context.Context, int) (int, error) { return work }, func(int) error { return nil })
	if !errors.Is(err, broken) {
		t.Errorf("got %v", err)
	}
}
