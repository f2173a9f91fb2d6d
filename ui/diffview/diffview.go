// Package diffview shows what a session, or one of its members, has changed in its worktrees.
package diffview

import (
	"context"
	"slices"

	"pimux/panes/input"
	"pimux/sessions/api"
	"pimux/ui/cells"
	"pimux/ui/flow"
	"pimux/ui/mount"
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
	host    *mount.Host
	options Options
	stop    context.CancelFunc

	member  string
	loading bool
	changes api.Changes
	problem error
	files   []file
	lines   []line

	top        flow.Place
	body, list cells.Rect
	listTop    int
}

// New starts to load a diff. A problem with it is shown in the view.
func New(host *mount.Host, options Options) *View {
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
		v.member, v.top, v.changes, v.files, v.lines = member, flow.Place{}, api.Changes{}, nil, nil
	}
	ctx, stop := context.WithCancel(context.Background())
	v.stop, v.loading, v.problem = stop, true, nil
	v.host.Background(ctx, func() func() {
		changes, err := v.options.Load(ctx, member)
		files, lines := parse(changes.Patch)
		return func() {
			v.loading, v.changes, v.problem, v.files, v.lines = false, changes, err, files, lines
			v.top = flow.Place{Item: max(0, min(v.top.Item, len(lines)-1))}
		}
	})
}

// Handle acts on a key or the mouse, and reports whether it meant anything here.
func (v *View) Handle(ev input.Event) bool {
	if m, ok := ev.(input.Mouse); ok {
		return v.mouse(m)
	}
	switch action := v.host.Action(v.Mode(), ev); action {
	case "up", "down", "page_up", "page_down":
		v.scroll(mount.Distance(action, v.body.H-1))
	case "top":
		v.top = flow.Place{}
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
	case mount.WheelRows(m) != 0:
		v.scroll(mount.WheelRows(m))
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

func (v *View) fileAt(p flow.Place) int {
	if p.Item >= len(v.lines) {
		return 0
	}
	return v.lines[p.Item].file
}

func (v *View) goTo(file int) {
	if file < len(v.files) {
		v.top = flow.Place{Item: v.files[file].first}
	}
}

// scroll stops at the last page, though going to a file may lead past it.
func (v *View) scroll(rows int) {
	switch to, last := v.move(v.top, rows), v.last(); {
	case rows < 0 || to.Before(last):
		v.top = to
	case v.top.Before(last):
		v.top = last
	}
}

// last is the top of the last page.
func (v *View) last() flow.Place { return v.move(flow.Place{Item: len(v.lines)}, -max(1, v.body.H)) }

func (v *View) move(p flow.Place, rows int) flow.Place {
	return flow.Move(p, rows, len(v.lines), v.rows)
}
