package reader

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"pimux/panes/input"
	"pimux/sessions/transcript"
	"pimux/ui/base"
	"pimux/ui/editor"
	"pimux/ui/vlist"
)

// maxCopy is about as much as terminals take over OSC 52.
const maxCopy = 1 << 20

func (r *Reader) do(action string) bool {
	if action == "" {
		return false
	}
	r.notice = ""
	r.stopSearch()
	move := func(run func()) { r.enqueue(step{run: run, moves: true}) }
	restyle := func(change func(*look)) {
		r.enqueue(step{run: func() {
			to := r.look
			change(&to)
			r.restyle(to)
		}})
	}
	direction := 1
	if strings.HasPrefix(action, "previous_") {
		direction = -1
	}
	switch action {
	case "back":
		r.options.Done()
	case "find":
		r.setPrompt(editor.NewLine(r.env, "text to find; empty to clear"))
	case "accept":
		query := r.prompt.Text()
		r.setPrompt(nil)
		r.enqueue(step{run: func() { r.setQuery(query) }})
		r.moveWhenWhole(func() { r.find(r.top, 1) })
	case "close":
		r.setPrompt(nil)
	case "up", "down", "page_up", "page_down":
		move(func() { r.scroll(vlist.Distance(action, r.height-2)) })
	case "top":
		r.moveWhenWhole(func() { r.position = position{} })
	case "bottom":
		move(func() { r.follow = true })
	case "next_block", "previous_block":
		move(func() { r.selectBlock(direction) })
	case "next_prompt", "previous_prompt":
		r.moveWhenWhole(func() {
			if !r.jump(direction) {
				r.notice = "no more prompts"
			}
		})
	case "next_match", "previous_match":
		r.moveWhenWhole(func() { r.find(place{Item: r.cursor.Item, Row: r.cursor.Row + direction}, direction) })
	case "fold":
		r.enqueue(step{run: r.toggleFold})
	case "fold_tools":
		restyle(func(l *look) { l.tools = !l.tools })
	case "fold_thinking":
		restyle(func(l *look) { l.thinking = !l.thinking })
	case "hidden":
		restyle(func(l *look) { l.hidden = !l.hidden })
	case "copy":
		r.enqueue(step{run: r.copy})
	}
	return true
}

// setPrompt gives the frame's last row and the focus to an editor, or with nil takes them back.
func (r *Reader) setPrompt(prompt *editor.Editor) {
	r.prompt = prompt
	r.Clear()
	if prompt != nil {
		r.AddItem(nil, 0, 1, false).AddItem(prompt, 1, 0, true)
	}
	r.env.Refocus()
}

func (r *Reader) mouse(m input.Mouse) bool {
	if rows := base.WheelRows(m); rows != 0 {
		r.enqueue(step{run: func() { r.scroll(rows) }, moves: true})
	} else if base.IsClick(m) && r.body.Contains(m.X, m.Y) {
		r.enqueue(step{run: func() { r.click(m.Y - r.body.Y) }})
	}
	return true
}

func (r *Reader) click(row int) {
	p := r.move(r.top, row)
	if p == r.end() {
		return
	}
	r.cursor = p
	r.follow = false
	if r.rows(p.Item)[p.Row].handle {
		r.toggleFold()
	}
}

// copy takes the selected block as it was written: Markdown as its source, a tool with its output.
func (r *Reader) copy() {
	rows := r.rows(r.cursor.Item)
	if r.cursor.Row >= len(rows) {
		return
	}
	item, n := r.items[r.cursor.Item], rows[r.cursor.Row].block
	r.env.Background(r.ctx, func() func() {
		text := ""
		if blocks := r.file.read(r.ctx, item)[0]; n < len(blocks) {
			text = written(blocks[n])
		}
		return func() {
			if len(text) > maxCopy {
				r.notice = fmt.Sprintf("not copied: over %d MB; pipe `pimux show` instead", maxCopy>>20)
			} else if text != "" {
				r.env.Copy(text)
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
