// Package reader is the transcript view. It lays out only the items that are on screen, so a
// conversation of any length opens and scrolls at the same speed.
package reader

import (
	"context"
	"path/filepath"

	"pimux/sessions/transcript"
	"pimux/ui/cells"
	"pimux/ui/mount"
	"pimux/ui/widget"
)

// Options say what a Reader shows.
type Options struct {
	// Path is the transcript. It need not exist yet, and is empty for a session that is not saved.
	Path string
	// Title and Detail go into the top of the frame. Title defaults to the file's name.
	Title, Detail cells.Line
	// Query and Offset open the view at a search hit, instead of at the end.
	Query  string
	Offset int64
	// Done is called when the person leaves the view.
	Done func()
}

// The keymap modes of a Reader.
const (
	ModeRead = "transcript"
	ModeFind = "find"
)

// A Reader shows one transcript and follows it as it grows. Its methods belong to the UI goroutine.
type Reader struct {
	// Preview draws the view as one that does not have the focus.
	Preview bool

	host    *mount.Host
	options Options
	ctx     context.Context
	stop    context.CancelFunc

	source
	// deferred is the latest action that waits for the whole branch, or for a heavy item.
	deferred func()

	body   cells.Rect
	look   look
	top    place
	cursor place // a row of the selected block
	follow bool

	// pages and folds are by their items' offsets. busy means that a page is being made in the background.
	pages map[int64]*page
	folds map[int64]folds
	frame int
	busy  bool

	prompt     *widget.Editor // set while a query is typed
	stopSearch context.CancelFunc
	notice     string
}

// New starts to load a transcript. A problem with it is shown in the view.
func New(host *mount.Host, options Options) *Reader {
	r := &Reader{
		host: host, options: options, follow: options.Offset == 0,
		pages: map[int64]*page{}, folds: map[int64]folds{}, stopSearch: func() {},
	}
	if options.Title == nil {
		r.options.Title = cells.Line{cells.S(filepath.Base(options.Path), host.Theme.Title)}
	}
	r.setQuery(options.Query)
	if options.Offset > 0 {
		r.deferred = func() { r.showHit(options.Offset) }
	}
	r.ctx, r.stop = context.WithCancel(context.Background())
	host.Go(func() {
		watch(r.ctx, options.Path, options.Offset, func(s source) { r.host.Deliver(r.ctx, func() { r.update(s) }) })
	})
	return r
}

// Close stops following and releases the file.
func (r *Reader) Close() { r.stop() }

// SetTitle replaces the texts in the top of the frame.
func (r *Reader) SetTitle(title, detail cells.Line) {
	r.options.Title, r.options.Detail = title, detail
}

// Mode is the keymap mode whose keys work now.
func (r *Reader) Mode() string {
	if r.prompt != nil {
		return ModeFind
	}
	return ModeRead
}

// update takes a newer reading of the file, and keeps the view on the same text.
func (r *Reader) update(s source) {
	for _, p := range []*place{&r.top, &r.cursor} {
		if p.Item < len(r.items) {
			p.Item = transcript.Find(s.items, r.items[p.Item].Offset())
		}
	}
	r.source = s
}

// whenWhole runs an action at the next draw at which the whole branch is known.
func (r *Reader) whenWhole(action func()) {
	if r.whole && r.body.H > 0 {
		action()
		return
	}
	r.deferred = action
}
