// Package diffview shows what a session, or one of its members, has changed in its worktrees.
package diffview

import (
	"context"
	"slices"

	"pimux/panes/input"
	"pimux/sessions/api"
	"pimux/ui/cells"
	"pimux/ui/reader"
)

// Options say what a View shows.
type Options struct {
	// Team names the whole session. Member is the one to begin with, or empty for the session.
	Team, Member string
	Members      []string
	// Load fetches a member's changes, or the session's for "". It runs in the background.
	Load func(ctx context.Context, member string) (api.Changes, error)
	// Done is called when the person leaves the view.
	Done func()
}

// A View shows one diff at a time. Its methods belong to the UI goroutine.
type View struct {
	host    *reader.Host
	options Options
	stop    context.CancelFunc

	member  string
	loading bool
	changes api.Changes
	problem error
	files   []file
	lines   []line

	top        place
	body, list cells.Rect
	listTop    int
}

// A place is a row on the screen: one of the rows into which a line is wrapped.
type place struct{ line, row int }

// New starts to load a diff. A problem with it is shown in the view.
func New(host *reader.Host, options Options) *View {
	v := &View{host: host, options: options, stop: func() {}}
	v.show(options.Member)
	return v
}

// Mode is the keymap mode whose keys work now.
func (*View) Mode() string { return "diff" }

// Close gives up any loading.
func (v *View) Close() { v.stop() }

// show loads a member's diff. The one on screen stays in its place while it is loaded again.
func (v *View) show(member string) {
	v.stop()
	if member != v.member {
		v.member, v.top, v.changes, v.files, v.lines = member, place{}, api.Changes{}, nil, nil
	}
	ctx, stop := context.WithCancel(context.Background())
	v.stop, v.loading, v.problem = stop, true, nil
	v.host.Go(func() {
		changes, err := v.options.Load(ctx, member)
		files, lines := parse(changes.Patch)
		v.host.Post(func() {
			if ctx.Err() == nil {
				v.loading, v.changes, v.problem, v.files, v.lines = false, changes, err, files, lines
				v.top = place{line: max(0, min(v.top.line, len(lines)-1))}
			}
		})
	})
}

// Handle acts on a key or the mouse, and reports whether it meant anything here.
func (v *View) Handle(ev input.Event) bool {
	if m, ok := ev.(input.Mouse); ok {
		return v.mouse(m)
	}
	switch v.host.Action(v.Mode(), ev) {
	case "up":
		v.scroll(-1)
	case "down":
		v.scroll(1)
	case "page_up":
		v.scroll(-max(1, v.body.H-1))
	case "page_down":
		v.scroll(max(1, v.body.H-1))
	case "top":
		v.top = place{}
	case "bottom":
		v.top = v.last()
	case "next_file":
		v.goTo(v.current() + 1)
	case "previous_file":
		v.goTo(v.fileAt(v.move(v.top, -1)))
	case "next_member":
		v.turn(1)
	case "previous_member":
		v.turn(-1)
	case "reload":
		v.show(v.member)
	case "back":
		v.options.Done()
	default:
		return false
	}
	return true
}

func (v *View) mouse(m input.Mouse) bool {
	switch {
	case m.Action != input.MousePress:
		return false
	case m.Button == input.WheelUp:
		v.scroll(-reader.WheelRows)
	case m.Button == input.WheelDown:
		v.scroll(reader.WheelRows)
	case m.Button == input.ButtonLeft && v.list.Contains(m.X, m.Y):
		v.goTo(v.listTop + m.Y - v.list.Y)
	default:
		return false
	}
	return true
}

// turn goes round the session and its members.
func (v *View) turn(by int) {
	all := append([]string{""}, v.options.Members...)
	v.show(all[(slices.Index(all, v.member)+by+len(all))%len(all)])
}

func (v *View) current() int { return v.fileAt(v.top) }

func (v *View) fileAt(p place) int {
	if p.line >= len(v.lines) {
		return 0
	}
	return v.lines[p.line].file
}

func (v *View) goTo(file int) {
	if file < len(v.files) {
		v.top = place{line: v.files[file].first}
	}
}

// scroll stops at the last page, though going to a file may lead past it.
func (v *View) scroll(rows int) {
	last := v.last()
	for ; rows > 0 && (v.top.line < last.line || v.top.line == last.line && v.top.row < last.row); rows-- {
		v.top = v.move(v.top, 1)
	}
	v.top = v.move(v.top, min(rows, 0))
}

// last is the top of the last page.
func (v *View) last() place { return v.move(place{line: len(v.lines)}, -max(1, v.body.H)) }

// move goes up or down, as far as the first row or just past the last.
func (v *View) move(p place, rows int) place {
	for ; rows > 0 && p.line < len(v.lines); rows-- {
		if p.row++; p.row >= len(v.rows(p.line)) {
			p = place{line: p.line + 1}
		}
	}
	for ; rows < 0 && p != (place{}); rows++ {
		if p.row--; p.row < 0 {
			p = place{p.line - 1, len(v.rows(p.line-1)) - 1}
		}
	}
	return p
}
