package prog

import "fmt"

// An Error is a fault in a user's file.
type Error struct {
	File  string
	Pos   Pos
	Cause string
}

func (e *Error) Error() string {
	return fmt.Sprintf("%s:%d:%d: %s", e.File, e.Pos.Line, e.Pos.Column, e.Cause)
}
