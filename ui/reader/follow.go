package reader

import (
	"context"
	"errors"
	"slices"
	"uuid"

	"pimux/sessions/api"
	"pimux/sessions/transcript"
	"pimux/ui/fleet"
)

// An outline is where a conversation's items are. It is never changed, so any goroutine may use it.
type outline struct {
	items []transcript.Item
	// generation rises when the file was replaced, so that nothing read from it still holds.
	generation int
	// whole is false while items is only the end of the branch.
	whole bool
	// aside marks a branch that the conversation has left.
	aside bool
	// problem says why there are no items, or why they are not kept up to date.
	problem string
}

// A file is a transcript on a source's machine. Its methods wait for the server, so they belong in the background.
type file struct {
	source *fleet.Source
	path   string
}

// read gives the blocks of each item. What cannot be read gets a block that says why.
func (f file) read(ctx context.Context, items ...transcript.Item) [][]transcript.Block {
	blocks, err := f.source.Fetch(ctx, api.TranscriptRead, api.ItemsArgs{Path: f.path, Items: transcript.Pack(items)})
	if err == nil && len(blocks) != len(items) {
		err = errors.New("the server left it out")
	}
	if err != nil {
		failure := []transcript.Block{{Kind: transcript.Damaged, Title: "not read", Subject: err.Error()}}
		return slices.Repeat([][]transcript.Block{failure}, len(items))
	}
	return blocks
}

// follow publishes the end of the conversation, then all of it, and then again after every change, until ctx ends. The
// last of the new items come with their blocks, so that a view that is at the end never lacks them.
func (f file) follow(ctx context.Context, through int64, publish func(outline, []transcript.Item, [][]transcript.Block)) {
	if f.path == "" {
		publish(outline{whole: true, problem: "This session is not saved, so it has no transcript."}, nil, nil)
		return
	}
	args := api.FollowArgs{Follower: uuid.New().String(), Path: f.path, Through: through}
	defer f.source.Fetch(f.source.Context(), api.TranscriptUnfollow, args) //nolint:errcheck // it also ends with the connection
	var current outline
	var readTo int64
	for {
		change, err := f.source.Fetch(ctx, api.TranscriptFollow, args)
		var added []transcript.Item
		if err == nil {
			added, err = transcript.Unpack(change.Items)
		}
		if err != nil {
			current.whole, current.problem = true, "not following: "+err.Error()
			publish(current, nil, nil)
			return
		}
		if change.Reopened {
			current.generation++
			readTo = 0
		}
		current.items = slices.Concat(current.items[:min(change.Keep, len(current.items))], added)
		current.whole, current.aside, current.problem = change.Whole, change.Aside, change.Problem

		var last batch
		for _, item := range slices.Backward(added) {
			if item.End() <= readTo || !isHeavy(item) && !last.add(item) {
				break
			}
		}
		var blocks [][]transcript.Block
		if len(last.items) > 0 {
			blocks = f.read(ctx, last.items...)
			readTo = last.items[0].End()
		}
		publish(current, last.items, blocks)
	}
}

// find returns the index of the next item with a match after the one at from, in a direction, 1 or -1, and around the end.
// The index is outside the items by their number if the search went round.
func (f file) find(ctx context.Context, items []transcript.Item, from, direction int, args api.FindArgs) (index int, found bool, err error) {
	const perCall = 4 << 20 // a search that is given up holds the server for no more than this
	args.Path = f.path
	for n := 1; n <= len(items); {
		var part []transcript.Item
		for bytes := int64(0); n+len(part) <= len(items) && bytes < perCall; {
			item := items[(from+(n+len(part))*direction+len(items))%len(items)]
			part = append(part, item)
			bytes += size(item)
		}
		args.Items = transcript.Pack(part)
		first, err := f.source.Fetch(ctx, api.TranscriptFind, args)
		if err != nil || first >= 0 {
			return from + (n+first)*direction, err == nil, err
		}
		n += len(part)
	}
	return 0, false, nil
}

func size(item transcript.Item) int64 { return item.End() - item.Offset() }

// isHeavy reports whether an item is so large that it is laid out in the background.
func isHeavy(item transcript.Item) bool { return size(item) >= 256<<10 }

// A batch is the items of one call: about a screenful.
type batch struct {
	items []transcript.Item
	bytes int64
}

// add reports false once the batch is full.
func (b *batch) add(item transcript.Item) bool {
	if len(b.items) >= 64 || b.bytes >= 128<<10 {
		return false
	}
	b.items = append(b.items, item)
	b.bytes += size(item)
	return true
}
