package diff

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/gdamore/tcell/v2"

	"pimux/sessions"
	"pimux/ui/base"
	"pimux/ui/cells"
	"pimux/ui/vlist"
)

const (
	// The files are listed beside the diff from this width on.
	listFrom, listWidth = 100, 30
	// maxLine bounds what is shown of one line, such as that of a minified file.
	maxLine = 2000
)

// Draw implements tview.Primitive.
func (v *View) Draw(s tcell.Screen) {
	th := v.env.Theme
	v.SetTitle(th.BorderFocus, cells.Line{cells.S("Diff", th.Title), cells.S(" · "+cmp.Or(v.member, "all of "+v.session.Team), th.Text)}, v.totals())
	v.Frame.Draw(s)
	v.body = v.Inner()
	for _, remark := range v.remarks() {
		rows := cells.Line{remark}.Wrap(v.body.W)
		cells.PutLines(s, v.body, rows...)
		v.body.Y += len(rows)
		v.body.H -= len(rows)
	}
	v.fileList.Count = 0
	if len(v.lines) == 0 || v.body.W <= 0 || v.body.H <= 0 {
		return
	}
	width := base.Area(v).W
	if width >= listFrom && len(v.files) > 1 {
		v.drawFileList(s)
		v.body.X += listWidth + 3
		v.body.W -= listWidth + 3
	}
	var shown []cells.Line
	for p := v.top; len(shown) < v.body.H && p.Item < len(v.lines); p = (vlist.Place{Item: p.Item + 1}) {
		rows := v.rows(p.Item)
		shown = append(shown, rows[min(p.Row, len(rows)-1):]...)
	}
	cells.PutLines(s, v.body, shown...)

	name, place := v.files[v.current()].path, fmt.Sprintf(" · %d of %d", v.current()+1, len(v.files))
	if room := width - 6 - cells.Width(place); cells.Width(name) > room {
		name = cells.Truncate(path.Base(name), room)
	}
	v.PutFootnote(s, name+place, th.Dim)
}

func (v *View) remarks() (remarks []cells.Span) {
	th := v.env.Theme
	switch {
	case v.problem != nil:
		return []cells.Span{cells.S(v.problem.Error(), th.Error)}
	case v.loading && len(v.lines) == 0:
		return []cells.Span{cells.S("Comparing…", th.Dim)}
	}
	style := th.Warning
	if len(v.lines) == 0 {
		style = th.Dim
	}
	for _, remark := range v.changes.Remarks() {
		remarks = append(remarks, cells.S(sessions.Clip(remark, 300), style))
	}
	return remarks
}

func (v *View) totals() cells.Line {
	var sum file
	for _, f := range v.files {
		sum.added += f.added
		sum.removed += f.removed
	}
	return v.counts(sum)
}

func (v *View) counts(f file) (l cells.Line) {
	th := v.env.Theme
	if f.added > 0 {
		l = append(l, cells.S(fmt.Sprintf("+%d", f.added), th.DiffAdded))
	}
	if f.added > 0 && f.removed > 0 {
		l = append(l, cells.S(" ", th.Text))
	}
	if f.removed > 0 {
		l = append(l, cells.S(fmt.Sprintf("-%d", f.removed), th.DiffRemoved))
	}
	return l
}

func (v *View) drawFileList(s tcell.Screen) {
	v.fileList.Count, v.fileList.Index = len(v.files), v.current()
	v.fileList.SetRect(v.body.X, v.body.Y, listWidth, v.body.H)
	v.fileList.Draw(s)
	for y := range v.body.H {
		s.Put(v.body.X+listWidth+1, v.body.Y+y, "│", v.env.Theme.Border)
	}
}

func (v *View) fileRow(i, width int) cells.Line {
	th, f := v.env.Theme, v.files[i]
	name := cells.Line{cells.S(path.Base(f.path), th.Text), cells.S(" "+strings.TrimSuffix(path.Dir(f.path), "."), th.Dim)}
	if slices.Contains(v.changes.Conflicts, f.path) {
		name[0].Style = th.Warning
	}
	return cells.Spread(name, v.counts(f), width)
}

// rows lays out one line. Only those on the screen are ever laid out.
func (v *View) rows(index int) []cells.Line {
	th, l := v.env.Theme, v.lines[index]
	style := th.Text
	switch l.kind {
	case gap:
		return []cells.Line{nil}
	case heading:
		f := v.files[l.file]
		counts := v.counts(f)
		// A long path wraps, since its end and the note matter most.
		rows := cells.Line{cells.S(visible(f.path), th.Title), cells.S(strings.TrimRight("  "+visible(f.note), " "), th.Dim)}.Wrap(max(8, v.body.W-counts.Width()-1))
		rows[0] = cells.Spread(rows[0], counts, v.body.W)
		return rows
	case '@':
		return []cells.Line{{cells.S("    ⋯ "+l.text, th.DiffHunk)}}
	case '\\':
		return []cells.Line{{cells.S("       no newline at the end", th.Dim)}}
	case '+':
		style = th.DiffAdded
	case '-':
		style = th.DiffRemoved
	}
	number, sign := fmt.Sprintf("%5d ", l.number), string(l.kind)
	if len(l.text) > maxLine {
		l.text = fmt.Sprintf("%s… (%d more bytes)", strings.ToValidUTF8(l.text[:maxLine], ""), len(l.text)-maxLine)
	}
	// A diff is read to see what is there, so nothing in it may be dropped or act on the terminal.
	rows := cells.Line{cells.S(visible(l.text), style)}.Wrap(max(8, v.body.W-len(number)-1))
	for i, row := range rows {
		rows[i] = append(cells.Line{cells.S(number, th.Dim), cells.S(sign, style)}, row...)
		number, sign = fmt.Sprintf("%*s ", cells.Width(number)-1, "↪"), " "
	}
	return rows
}

// visible gives a control character its picture, and one that has none, or that hides or reorders
// text, its number.
func visible(text string) string {
	var out strings.Builder
	for _, r := range text {
		switch {
		case r < ' ' && r != '\t':
			out.WriteRune('␀' + r)
		case r > '~' && (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) || isBlank(r)):
			fmt.Fprintf(&out, "<U+%04X>", r)
		default:
			out.WriteRune(r)
		}
	}
	return out.String()
}

// isBlank reports whether r fills no cell, and is no part of ordinary writing as joiners are.
func isBlank(r rune) bool {
	return r == 0x200b || r == 0x2060 || r == 0xfeff || r >= 0xe0000 && r <= 0xe007f
}
