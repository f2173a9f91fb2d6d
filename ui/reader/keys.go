package reader

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"pimux/panes/input"
	"pimux/sessions/transcript"
	"pimux/ui/mount"
	"pimux/ui/widget"
)

// maxCopy is about as much as terminals take over OSC 52.
const maxCopy = 1 << 20

// Handle acts on a key, a paste or the mouse, and reports whether it meant anything here.
func (r *Reader) Handle(ev input.Event) bool {
	if r.prompt != nil {
		return r.typeQuery(ev)
	}
	if r.body.H > 0 {
		r.settle()
	}
	if mouse, ok := ev.(input.Mouse); ok {
		return r.mouse(mouse)
	}
	return r.do(r.host.Action(ModeRead, ev))
}

func (r *Reader) do(action string) bool {
	if action == "" {
		return false
	}
	r.notice = ""
	r.stopSearch()
	switch action {
	case "back":
		if r.options.Done != nil {
			r.options.Done()
		}
	case "find":
		r.prompt = &widget.Editor{OneLine: true, Placeholder: "text to find; empty to clear"}
	default:
		if r.body.H == 0 { // nothing is laid out before the first draw
			r.deferred = func() { r.act(action) }
			return true
		}
		return r.act(action)
	}
	return true
}

func (r *Reader) act(action string) bool {
	to := r.look
	switch action {
	case "up", "down", "page_up", "page_down":
		r.scroll(mount.Distance(action, r.body.H-2))
	case "top":
		r.whenWhole(func() { r.top, r.cursor, r.follow = place{}, place{}, false })
	case "bottom":
		r.follow, r.deferred = true, nil
	case "next_block":
		r.step(1)
	case "previous_block":
		r.step(-1)
	case "next_prompt":
		r.whenWhole(func() { r.jump(1) })
	case "previous_prompt":
		r.whenWhole(func() { r.jump(-1) })
	case "next_match":
		r.whenWhole(func() { r.find(place{Item: r.cursor.Item, Row: r.cursor.Row + 1}, 1) })
	case "previous_match":
		r.whenWhole(func() { r.find(place{Item: r.cursor.Item, Row: r.cursor.Row - 1}, -1) })
	case "fold":
		r.toggle()
	case "fold_tools":
		to.tools = !to.tools
	case "fold_thinking":
		to.thinking = !to.thinking
	case "hidden":
		to.hidden = !to.hidden
	case "copy":
		r.copy()
	default:
		return false
	}
	r.restyle(to)
	return true
}

func (r *Reader) typeQuery(ev input.Event) bool {
	switch r.host.Action(ModeFind, ev) {
	case "accept":
		r.setQuery(r.prompt.Text())
		r.whenWhole(func() { r.find(r.top, 1) })
	case "close":
	default:
		return r.prompt.Handle(ev, r.host.Keys)
	}
	r.prompt = nil
	return true
}

func (r *Reader) mouse(m input.Mouse) bool {
	if m.Action != input.MousePress || !r.body.Inset(-2, -1).Contains(m.X, m.Y) || r.body.H == 0 {
		return false
	}
	switch rows := mount.WheelRows(m); {
	case rows != 0:
		r.scroll(rows)
	case m.Button == input.ButtonLeft:
		if p := r.move(r.top, m.Y-r.body.Y); p != r.end() && r.body.Contains(m.X, m.Y) {
			if r.cursor, r.follow = p, false; r.rows(p.Item)[p.Row].handle {
				r.toggle()
			}
		}
	default:
		return false
	}
	return true
}

// copy takes the selected block as it was written: Markdown as its source, a tool with its output.
func (r *Reader) copy() {
	rows := r.rows(r.cursor.Item)
	if r.cursor.Row >= len(rows) {
		return
	}
	file, item, n := r.file, r.items[r.cursor.Item], rows[r.cursor.Row].block
	r.host.Background(r.ctx, func() func() {
		text := ""
		if blocks := file.Read(item); n < len(blocks) {
			text = written(blocks[n])
		}
		return func() {
			if len(text) > maxCopy {
				r.notice = fmt.Sprintf("not copied: over %d MB; pipe `pimux show` instead", maxCopy>>20)
			} else if text != "" {
				r.host.Copy(text)
				r.notice = "copied " + lineCount(text)
			}
		}
	})
}

func written(b transcript.Block) string {
	if b.Kind == transcript.Tool && b.Diff != "" {
		b.Subject, b.Output = "", ""
	}
	parts := slices.DeleteFunc(b.Content(), func(part string) bool { return part == "" })
	return cmp.Or(strings.Join(parts, "\n"), b.Title)
}
