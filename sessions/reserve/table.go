package reserve

import (
	"fmt"
	"slices"
)

// MaxPerHolder bounds one holder's reservations.
const MaxPerHolder = 10_000

// A Reservation keeps everybody but its holder from editing what a pattern covers.
type Reservation[H comparable] struct {
	Pattern
	Holder H
	Reason string
}

// A Table holds the reservations of a project. Its zero value is empty.
type Table[H comparable] struct{ all []*Reservation[H] }

// All returns every reservation, oldest first.
func (t *Table[H]) All() []*Reservation[H] { return t.all }

// Of returns a holder's reservations.
func (t *Table[H]) Of(holder H) []*Reservation[H] {
	var own []*Reservation[H]
	for _, r := range t.all {
		if r.Holder == holder {
			own = append(own, r)
		}
	}
	return own
}

// Clash returns a reservation of somebody else that overlaps a pattern, or nil.
func (t *Table[H]) Clash(holder H, p Pattern) *Reservation[H] {
	for _, r := range t.all {
		if r.Holder != holder && r.Overlaps(p) {
			return r
		}
	}
	return nil
}

// Over returns the reservation that covers a file, or nil. If a name that was reserved before it
// existed has become a folder, there can be several, and the oldest counts.
func (t *Table[H]) Over(file Pattern) *Reservation[H] {
	for _, r := range t.all {
		if r.Overlaps(file) && len(r.key) <= len(file.key) {
			return r
		}
	}
	return nil
}

// Add reserves a pattern that has no Clash. It reports false if the holder has it already.
func (t *Table[H]) Add(r Reservation[H]) (bool, error) {
	own := t.Of(r.Holder)
	if slices.ContainsFunc(own, func(old *Reservation[H]) bool {
		return old.Text == r.Text || r.globs == nil && old.globs != nil && len(old.key) < len(r.key) && old.Overlaps(r.Pattern)
	}) {
		return false, nil
	}
	if len(own) >= MaxPerHolder {
		return false, fmt.Errorf("one agent can hold at most %d reservations: reserve folders instead of files", MaxPerHolder)
	}
	t.all = append(t.all, &r)
	return true, nil
}

// Release ends a holder's reservations that overlap one of the patterns, or all of them if none is
// given. It returns what they covered.
func (t *Table[H]) Release(holder H, patterns ...Pattern) (released []string) {
	t.all = slices.DeleteFunc(t.all, func(r *Reservation[H]) bool {
		if r.Holder != holder || len(patterns) > 0 && !slices.ContainsFunc(patterns, r.Overlaps) {
			return false
		}
		released = append(released, r.Text)
		return true
	})
	return released
}
