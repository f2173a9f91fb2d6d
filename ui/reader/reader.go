// Package reader is the transcript view. It fetches and lays out only the items that are on screen, so a
// conversation of any length opens and scrolls at the same speed.
package reader

import (
	"cmp"
	"context"

	"pimux/sessions/transcript"
	"pimux/ui/base"
	"pimux/ui/cells"
	"pimux/ui/describe"
	"pimux/ui/editor"
	"pimux/ui/fleet"
)

// Options say what a Reader shows.
type Options struct {
	// Path is the transcript on the source's machine. It need not exist yet, and is empty for a session that is not saved.
	Path string
	// Title gives the texts in the top of the frame.
	Title func() (title, detail cells.Line)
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

// A Reader shows one transcript and follows it as it grows.
type Reader struct {
	*base.Frame
	// Preview draws the view as one that cannot get the focus.
	Preview bool

	window
	options Options
	stop    context.CancelFunc
	body    cells.Rect
	// seekingHit keeps the start of the conversation from showing before the hit that it opens at.
	seekingHit bool

	prompt     *editor.Editor // set while a query is typed
	stopSearch context.CancelFunc
	notice     string
}

// Actions has the one that opens the selected entry's transcript in its frame.
func Actions(env *base.Env, roster *fleet.Roster) base.Actions {
	open := func() {
		e := roster.Current()
		if env.Mode == base.ModeFleet {
			env.SetMode(e.OpenMode())
		}
		var r *Reader
		r = New(env, e.Source, Options{
			Path: e.Transcript(),
			Title: func() (title, detail cells.Line) {
				return describe.Title(env, roster.Current()), describe.Spending(env.Theme, roster.Current())
			},
			Done: func() {
				env.Stack.Close(r)
				if env.Mode == base.ModeWatch && roster.Current().Retired() { // it has nothing else to show
					env.Do("fleet")
				}
			},
		})
		r.Opaque = true
		env.Stack.Replace(r)
	}
	return base.Actions{"transcript": {Run: open, WhyNot: func() string {
		e := roster.Current()
		return cmp.Or(base.Unless(!e.IsTeam(), "Select a member first"), base.Unless(e.Transcript() != "", "%s has no saved conversation", e.Name))
	}}}
}

// New starts to load a transcript. A problem with it is shown in the view.
func New(env *base.Env, source *fleet.Source, options Options) *Reader {
	ctx, stop := context.WithCancel(source.Context())
	r := &Reader{Frame: base.NewFrame(1), options: options, stop: stop, stopSearch: func() {}}
	r.pages = pages{env: env, ctx: ctx, file: file{source, options.Path}, byOffset: map[int64]*page{}, folds: map[int64]folds{}}
	r.follow = options.Offset == 0
	r.setQuery(options.Query)
	if options.Offset > 0 {
		r.seekingHit = true
		r.moveWhenWhole(func() { r.showHit(options.Offset) })
		r.enqueue(step{run: func() { r.seekingHit = false }})
	}
	r.SetInputCapture(env.OnAction(r, r.do))
	r.SetMouseCapture(env.OnMouse(r, r.mouse))
	env.Go(func() {
		r.file.follow(ctx, options.Offset, func(o outline, items []transcript.Item, blocks [][]transcript.Block) {
			env.Deliver(ctx, func() {
				r.setOutline(o)
				r.store(o, items, blocks)
			})
		})
	})
	return r
}

// Close implements base.Closer.
func (r *Reader) Close() { r.stop() }

// Place implements base.View.
func (*Reader) Place() base.Place { return base.InFrame }

// Mode implements base.View.
func (r *Reader) Mode() string {
	if r.prompt != nil {
		return ModeFind
	}
	return ModeRead
}
