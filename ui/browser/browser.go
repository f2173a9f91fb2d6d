// Package browser shows a project's team sessions, live and past: their members, conversations,
// search results and costs. It reads the files itself, and changes things only through the server.
package browser

import (
	"context"

	"github.com/gdamore/tcell/v2"

	"pimux/panes/input"
	"pimux/sessions"
	"pimux/sessions/api"
	"pimux/ui/cells"
	"pimux/ui/mount"
	"pimux/ui/widget"
)

// Options say what a Browser works on.
type Options struct {
	Project api.Project
	Client  *api.Client
	// Live are the sessions that the server holds, until SetLive brings newer ones.
	Live []sessions.View
	// Done is called when the person leaves the browser, or has opened a session.
	Done func()
}

// A Browser is a stack of screens. Its methods belong to the UI goroutine.
type Browser struct {
	host    *mount.Host
	options Options
	ctx     context.Context
	stop    context.CancelFunc

	// stored is the last listing, newest first, and all is that with the live sessions laid over it.
	stored, all []*session
	live        []sessions.View
	// asked and loaded number the listings, so that a slow one cannot replace a later one.
	asked, loaded int

	list  *sessionList
	stack []mount.View

	// At most one of these is set. It takes the keys.
	prompt  *prompt
	confirm *confirmation
	notice  cells.Line
}

// A prompt is a text being typed below the screen.
type prompt struct {
	widget.Editor
	mode, label string
	accept      func(text string)
	// The rest is optional. changed runs after every event, with "" if the text is dropped.
	changed func(text string)
	next    func()
}

type confirmation struct {
	widget.Confirm
	accept func()
}

// New opens the list of sessions, which loads in the background.
func New(host *mount.Host, options Options) *Browser {
	b := &Browser{host: host, options: options, live: options.Live}
	b.ctx, b.stop = context.WithCancel(context.Background())
	b.list = &sessionList{Browser: b}
	b.stack = []mount.View{b.list}
	b.reload()
	return b
}

// Close stops what runs in the background.
func (b *Browser) Close() {
	b.stop()
	for _, s := range b.stack {
		s.Close()
	}
}

// Select shows the members of a session. With an empty id it does nothing.
func (b *Browser) Select(id string) {
	if id != "" {
		b.list.id = id
		b.push(&memberList{Browser: b, id: id})
	}
}

// ShowStats shows only the stats: of one session, or with an empty id of all.
func (b *Browser) ShowStats(id string) {
	b.showStats(id, nil, b.options.Done)
}

// Mode is the keymap mode whose keys work now.
func (b *Browser) Mode() string {
	switch {
	case b.confirm != nil:
		return "confirm"
	case b.prompt != nil:
		return b.prompt.mode
	}
	return b.top().Mode()
}

// Handle acts on a key, a paste or the mouse, and reports whether it meant anything here.
func (b *Browser) Handle(ev input.Event) bool {
	if _, ok := ev.(input.Key); ok {
		b.notice = nil
	}
	switch c := b.confirm; {
	case c != nil:
		switch c.Handle(ev, b.host.Keys) {
		case widget.Accepted:
			b.confirm = nil
			c.accept()
		case widget.Dismissed:
			b.confirm = nil
		}
		return true
	case b.prompt != nil:
		return b.typeText(ev)
	}
	return b.top().Handle(ev)
}

func (b *Browser) typeText(ev input.Event) (used bool) {
	p := b.prompt
	switch b.host.Action(p.mode, ev) {
	case "accept":
		b.prompt = nil
		p.accept(p.Text())
	case "close":
		b.prompt = nil
		p.SetText("")
	case "member":
		p.next()
	default:
		if !p.Handle(ev, b.host.Keys) {
			return false
		}
	}
	if p.changed != nil {
		p.changed(p.Text())
	}
	return true
}

// Draw fills the area.
func (b *Browser) Draw(s tcell.Screen, area cells.Rect) {
	th, rest := b.host.Theme, area
	if p := b.prompt; p != nil {
		label := cells.Line{cells.S(" "+p.label+" › ", th.Accent)}.Truncate(area.W / 2)
		box := cells.Rect{X: area.X + label.Width(), W: area.W - label.Width() - 1}
		box.H = p.Height(box.W, max(1, area.H/3))
		rest.H -= box.H
		box.Y = rest.Y + rest.H
		cells.Put(s, area.X, box.Y, area.W, label)
		p.Draw(s, box, th, true)
	}
	if b.notice != nil {
		lines := b.notice.Wrap(area.W - 2)
		lines = lines[:min(len(lines), max(0, rest.H/3))]
		rest.H -= len(lines)
		drawLines(s, cells.Rect{X: area.X + 1, Y: rest.Y + rest.H, W: area.W - 2, H: len(lines)}, lines)
	}
	b.top().Draw(s, rest)
	if b.confirm != nil {
		widget.Backdrop(s, area, th)
		b.confirm.Draw(s, area, th, b.host.Keys)
	}
}

func (b *Browser) top() mount.View   { return b.stack[len(b.stack)-1] }
func (b *Browser) push(s mount.View) { b.stack = append(b.stack, s) }

func (b *Browser) pop() {
	b.top().Close()
	b.stack = b.stack[:len(b.stack)-1]
}

func (b *Browser) fail(err error) {
	b.notice = cells.Line{cells.S("✗ "+err.Error(), b.host.Theme.Error)}
}
