package graph

import (
	"fmt"
	"time"
)

// A Limit is a provider's rate or usage limit, in that provider's words.
type Limit struct {
	Provider string `json:"provider"`
	Words    string `json:"words"`
}

func (l Limit) String() string { return fmt.Sprintf("%s is at its limit: %s", l.Provider, l.Words) }

// Describe says that a task waits for the limit.
func (l Limit) Describe(until time.Time) string {
	return fmt.Sprintf("waits until %s, because %s", WaitEnd(until), l)
}

// WaitEnd is how the end of a wait reads, which may be on another day.
func WaitEnd(at time.Time) string { return at.Local().Format("Mon 15:04:05") }
