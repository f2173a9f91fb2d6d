package transcript

import (
	"cmp"
	"errors"
	"hash/maphash"
	"io"
	"math"
	"slices"

	"github.com/tidwall/gjson"
)

// An Item is the place in a file of one entry and the tool results that answer it.
type Item []ref

// Offset is where the item starts. It identifies the item while the file grows.
func (it Item) Offset() int64 { return it[0].offset }

// End is the offset after the item's last line.
func (it Item) End() int64 { return it[len(it)-1].offset + it[len(it)-1].size }

// Prompt reports whether the item is something said to the model: a prompt, a task or a steer.
func (it Item) Prompt() bool { return it[0].class == classPrompt }

// Find returns the index of the last item that starts at or before offset, or 0.
func Find(items []Item, offset int64) int {
	i, _ := slices.BinarySearchFunc(items, offset+1, func(it Item, at int64) int { return cmp.Compare(it.Offset(), at) })
	return max(0, i-1)
}

type class uint8

const (
	classOther class = iota
	classPrompt
	classReply
	classResult // a tool's result, or bookkeeping that may come between a call and its result
	classDamaged
)

type ref struct {
	offset, size int64
	line         int32 // 0 if unknown
	lines        int32 // of a run of damaged lines
	parent       int32 // an earlier ref, or none
	class        class
	shared       bool // the line holds more than this
}

const none = -1

// maxEntries bounds the memory of an index, which takes about 100 bytes for each.
const maxEntries = 1_000_000

var errTooLong = errors.New("the transcript has more than 1,000,000 entries, so it is not shown; search and stats still read it")

// An index is the tree of a file's entries, without their content.
type index struct {
	refs []ref
	byID map[uint64]int32
	seed maphash.Seed
	// end is the offset after the last line that has its newline, and line is that line's number.
	// What follows may still be growing, so each scan reads it again.
	end  int64
	line int32
	// partial marks an index that starts in the middle of the file.
	partial bool
}

func (x *index) scan(r io.ReaderAt) error {
	if len(x.refs) > maxEntries {
		return errTooLong
	}
	if x.byID == nil {
		x.byID = map[uint64]int32{}
		x.seed = maphash.MakeSeed()
	}
	for len(x.refs) > 0 && x.refs[len(x.refs)-1].offset >= x.end {
		x.refs = x.refs[:len(x.refs)-1]
	}
	before := x.line
	err := eachLine(r, x.end, math.MaxInt64, func(l line) bool {
		l.number += before
		if l.whole() {
			x.end, x.line = l.offset+l.size, l.number
		}
		for p := range pieces(l.text) {
			x.add(l, p)
		}
		return len(x.refs) <= maxEntries
	})
	if len(x.refs) > maxEntries {
		return errTooLong
	}
	return err
}

func (x *index) add(l line, p piece) {
	r := ref{offset: l.offset, size: l.size, lines: 1, parent: x.leaf(0), class: classDamaged}
	if len(p.text) < len(l.text) {
		r.offset += int64(p.start)
		r.size = int64(len(p.text))
		r.shared = true
	}
	if !x.partial {
		r.line = l.number
	}
	entry, ok := p.entry, p.ok
	switch n := len(x.refs); {
	case !ok && l.whole() && n > 0 && x.refs[n-1].class == classDamaged:
		x.refs[n-1].lines++
		return
	case ok && entry.Get("type").Str == "session":
		return
	case ok:
		r.class = classify(entry)
		// Version 1 has no ids, and a parent may be lost to damage: both go on from the entry before.
		if parent := entry.Get("parentId"); parent.Exists() {
			if i, known := x.byID[maphash.String(x.seed, parent.Str)]; known && int(i) < n {
				r.parent = i
			} else if parent.Str == "" || x.partial {
				r.parent = none
			}
		}
		if id := entry.Get("id").Str; id != "" {
			x.byID[maphash.String(x.seed, id)] = int32(n)
		}
	}
	x.refs = append(x.refs, r)
}

func classify(entry gjson.Result) class {
	switch entry.Get("type").Str {
	case "message":
		switch entry.Get("message.role").Str {
		case "user":
			return classPrompt
		case "assistant":
			return classReply
		case "toolResult":
			return classResult
		}
	case "custom_message":
		if entry.Get("customType").Str == ownType {
			return classPrompt
		}
	case "custom", "usage", "label", "session_info", "model_change", "thinking_level_change":
		return classResult
	}
	return classOther
}

// leaf returns the last entry, or with a positive offset the last that descends from the entry there.
func (x *index) leaf(through int64) int32 {
	leaf := int32(len(x.refs) - 1)
	if leaf != none && x.refs[leaf].class == classDamaged {
		leaf = x.refs[leaf].parent
	}
	if through <= 0 {
		return leaf
	}
	below := make([]bool, len(x.refs))
	for i, r := range x.refs {
		below[i] = r.offset == through || r.parent != none && below[r.parent]
		if below[i] && r.class != classDamaged {
			leaf = int32(i)
		}
	}
	return leaf
}

// path returns the entries from the root to leaf, with the damaged lines in their places.
func (x *index) path(leaf int32) []Item {
	refs := make([]ref, 0, len(x.refs))
	for i, r := range slices.Backward(x.refs) {
		if int32(i) == leaf {
			leaf = r.parent
		} else if r.class != classDamaged {
			continue
		}
		refs = append(refs, r)
	}
	slices.Reverse(refs)
	var items []Item
	for len(refs) > 0 {
		n := 1
		for refs[0].class == classReply && n < len(refs) && refs[n].class == classResult {
			n++
		}
		items = append(items, refs[:n:n])
		refs = refs[n:]
	}
	return items
}
