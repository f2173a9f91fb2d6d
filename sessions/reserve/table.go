package reserve

import (
	"fmt"
	"slices"
)

// The limits of one holder.
const (
	MaxPerHolder = 10_000
	// maxNames bounds the names in its globs, with their braces written out. Comparing two globs
	// takes the product of theirs.
	maxNames = 500
)

// A Reservation keeps everybody but its holder from editing what a pattern covers.
type Reservation[H comparable] struct {
	Pattern
	Holder H
	Reason string
	age    int // the older, the smaller
}

// A Table holds the reservations of a project. Its zero value is empty.
type Table[H comparable] struct {
	all   []*Reservation[H]
	own   map[H][]*Reservation[H]
	names map[H]int
	index folder[H]
}

// A folder holds the reservations whose keys lead to it.
type folder[H comparable] struct {
	here  []*Reservation[H]
	below map[string]*folder[H]
}

// All returns every reservation, oldest first.
func (t *Table[H]) All() []*Reservation[H] { return t.all }

// Of returns a holder's reservations.
func (t *Table[H]) Of(holder H) []*Reservation[H] { return t.own[holder] }

// Over returns the reservation that covers a file under any of its names, or nil. If a name that was
// reserved before it existed has become a folder, there can be several, and the oldest counts.
func (t *Table[H]) Over(file Pattern) *Reservation[H] {
	found, _ := t.near(file)
	found = slices.DeleteFunc(found, func(r *Reservation[H]) bool { return !r.Overlaps(file) })
	if id, linked := file.hardLinked(); linked {
		found = append(found, t.byFile()[id]...)
	}
	if len(found) == 0 {
		return nil
	}
	return slices.MinFunc(found, func(a, b *Reservation[H]) int { return a.age - b.age })
}

// Claim reserves all the patterns for a holder, and returns those that it did not have. It reserves
// none if one clashes with another's reservation, or passes a limit.
func (t *Table[H]) Claim(holder H, reason string, patterns ...Pattern) (added []string, clash *Reservation[H], err error) {
	before := len(t.all)
	var byFile map[fileID][]*Reservation[H]
	for _, p := range patterns {
		above, below := t.near(p)
		if slices.ContainsFunc(above, func(r *Reservation[H]) bool { return r.Holder == holder && r.includes(p) }) {
			continue
		}
		if len(t.own[holder]) == MaxPerHolder || t.names[holder]+p.names() > maxNames {
			err = fmt.Errorf("one agent can hold at most %d reservations, with %d names in its globs: reserve folders instead", MaxPerHolder, maxNames)
			break
		}
		rivals := slices.DeleteFunc(below.collect(above), func(r *Reservation[H]) bool { return r.Holder == holder || !r.Overlaps(p) })
		if id, linked := p.hardLinked(); linked {
			if byFile == nil {
				byFile = t.byFile()
			}
			rivals = append(rivals, byFile[id]...)
		}
		if i := slices.IndexFunc(rivals, func(r *Reservation[H]) bool { return r.Holder != holder }); i >= 0 {
			clash = rivals[i]
			break
		}
		t.add(&Reservation[H]{Pattern: p, Holder: holder, Reason: reason})
		added = append(added, p.Text)
	}
	if clash == nil && err == nil {
		return added, nil, nil
	}
	t.keep(t.all[:before])
	return nil, clash, err
}

// Release ends a holder's reservations that overlap one of the patterns, or all of them if none is
// given. It returns what they covered.
func (t *Table[H]) Release(holder H, patterns ...Pattern) (released []string) {
	if len(t.own[holder]) == 0 {
		return nil
	}
	ends := map[*Reservation[H]]bool{}
	for _, p := range patterns {
		above, below := t.near(p)
		for _, r := range below.collect(above) {
			ends[r] = ends[r] || r.Holder == holder && r.Overlaps(p)
		}
	}
	t.keep(slices.DeleteFunc(slices.Clone(t.all), func(r *Reservation[H]) bool {
		if r.Holder != holder || len(patterns) > 0 && !ends[r] {
			return false
		}
		released = append(released, r.Text)
		return true
	}))
	return released
}

func (t *Table[H]) add(r *Reservation[H]) {
	if t.own == nil {
		t.own, t.names = map[H][]*Reservation[H]{}, map[H]int{}
	}
	r.age, t.all, t.own[r.Holder] = len(t.all), append(t.all, r), append(t.own[r.Holder], r)
	t.names[r.Holder] += r.names()
	at := &t.index
	for _, name := range r.key {
		if at.below == nil {
			at.below = map[string]*folder[H]{}
		}
		if at.below[name] == nil {
			at.below[name] = new(folder[H])
		}
		at = at.below[name]
	}
	at.here = append(at.here, r)
}

// keep ends every reservation but these.
func (t *Table[H]) keep(kept []*Reservation[H]) {
	if len(kept) == len(t.all) {
		return
	}
	*t = Table[H]{}
	for _, r := range kept {
		t.add(r)
	}
}

// near returns the reservations at and above a pattern's path, and the folder of that path if there is one.
// No reservation outside of those can overlap it.
func (t *Table[H]) near(p Pattern) (above []*Reservation[H], at *folder[H]) {
	at, above = &t.index, slices.Clone(t.index.here)
	for _, name := range p.key {
		if at = at.below[name]; at == nil {
			break
		}
		above = append(above, at.here...)
	}
	return above, at
}

// collect appends the reservations in the folders below f.
func (f *folder[H]) collect(list []*Reservation[H]) []*Reservation[H] {
	if f == nil {
		return list
	}
	for _, inner := range f.below {
		list = inner.collect(append(list, inner.here...))
	}
	return list
}

// byFile reads the disk for the reserved files, whose other names no path can tell.
func (t *Table[H]) byFile() map[fileID][]*Reservation[H] {
	files := map[fileID][]*Reservation[H]{}
	for _, r := range t.all {
		for _, file := range r.Survey() {
			files[file.id] = append(files[file.id], r)
		}
	}
	return files
}
