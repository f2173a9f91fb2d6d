// Package reader is the transcript view. It lays out only the items that are on screen, so a
// conversation of any length opens and scrolls at the same speed.
package reader

import (
	"context"
	"path/filepath"

	"pimux/keymap"
	"pimux/sessions/transcript"
	"pimux/themes"
	"pimux/ui/cells"
	"pimux/ui/widget"
)

// A Host is what a view needs of the application. Theme and Keys may be replaced between draws.
type Host struct {
	Theme *themes.Theme
	Keys  *keymap.Map
	// Post runs a function on the UI goroutine and redraws. Go runs one in the background.
	Post, Go func(func())
	// Copy puts text on the clipboard.
	Copy func(string)
}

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

	host    *Host
	options Options
	ctx     context.Context
	stop    context.CancelFunc

	source
	// deferred is the latest action that needs the whole branch, and waits for it.
	deferred func()

	body   cells.Rect
	look   look
	pages  map[int64]page
	open   map[blockID]bool // the blocks that were folded or unfolded one by one
	top    place
	cursor place // a row of the selected block
	follow bool

	prompt     *widget.Editor // set while a query is typed
	stopSearch context.CancelFunc
	notice     string
}

// New starts to load a transcript. A problem with it is shown in the view.
func New(host *Host, options Options) *Reader {
	r := &Reader{
		host: host, options: options, follow: options.Offset == 0,
		pages: map[int64]page{}, open: map[blockID]bool{}, stopSearch: func() {},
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
		watch(r.ctx, options.Path, options.Offset, func(s source) { r.post(r.ctx, func() { r.update(s) }) })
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

// post runs f on the UI goroutine, unless ctx has ended by then.
func (r *Reader) post(ctx context.Context, f func()) {
	r.host.Post(func() {
		if ctx.Err() == nil {
			f()
		}
	})
}

// update takes a newer reading of the file, and keeps the view on the same text.
func (r *Reader) update(s source) {
	for _, p := range []*place{&r.top, &r.cursor} {
		if p.item < len(r.items) {
			p.item = transcript.Find(s.items, r.items[p.item].Offset())
		}
	}
	if s.file != r.file || !r.whole {
		clear(r.pages) // only the whole file gives the numbers of damaged lines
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
