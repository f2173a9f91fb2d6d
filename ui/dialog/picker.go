package dialog

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gdamore/tcell/v2"
	"github.com/sahilm/fuzzy"

	"pimux/panes/input"
	"pimux/panes/vt"
	"pimux/ui/base"
	"pimux/ui/cells"
	"pimux/ui/editor"
	"pimux/ui/vlist"
)

// Item is one entry of a Picker.
type Item struct {
	Label, Detail string
	Key           string // shown at the right
	Disabled      string // why it cannot act now; shown in place of Detail
	Run           func() // may be nil
}

// Picker is a list that narrows as one types.
type Picker struct {
	*base.Frame
	// TakeQuery, if set, may act on what is typed in place of the selected item. found says that there is one.
	TakeQuery func(query string, found bool) (taken bool)

	env          *base.Env
	title, badge string
	items        []Item
	labelWidth   int
	matches      fuzzy.Matches
	query        *editor.Editor
	menu         *vlist.Menu
}

// OpenPicker shows items, in their order until something is typed. badge is the word for the hint row.
func OpenPicker(env *base.Env, title, badge string, items []Item) *Picker {
	p := &Picker{Frame: newFrame(0), env: env, title: title, badge: badge, items: items}
	for _, item := range items {
		p.labelWidth = max(p.labelWidth, cells.Width(item.Label))
	}
	p.query = editor.NewLine(env, "type to search")
	p.query.Changed = p.filter
	p.menu = vlist.NewMenu(env, p.row)
	p.AddItem(p.query, 1, 0, true).AddItem(nil, 1, 0, false).AddItem(p.menu, 0, 1, false)
	p.SetInputCapture(env.OnAction(p, p.do))
	p.SetMouseCapture(env.OnMouse(nil, p.mouse))
	p.filter()
	env.Stack.Open(p)
	return p
}

// Mode implements base.View.
func (*Picker) Mode() string { return "picker" }

// Place implements base.View.
func (*Picker) Place() base.Place { return base.Dialog }

// Badge implements base.Badger.
func (p *Picker) Badge() string { return p.badge }

// filter ranks an exact label first, then labels that match fuzzily, then items that have every word anywhere.
// Fuzzy matching of whole sentences would match nearly all of them.
func (p *Picker) filter() {
	query := strings.TrimSpace(p.query.Text())
	labels := make([]string, len(p.items))
	for i, item := range p.items {
		labels[i] = cells.Clean(item.Label)
	}
	p.matches = fuzzy.Find(query, labels)
	if i := slices.IndexFunc(p.matches, func(m fuzzy.Match) bool { return m.Str == query }); i > 0 {
		exact := p.matches[i]
		p.matches = slices.Insert(slices.Delete(p.matches, i, i+1), 0, exact)
	}
	listed := map[int]bool{}
	for _, m := range p.matches {
		listed[m.Index] = true
	}
	for i, item := range p.items {
		if !listed[i] && cells.HasWords(query, item.Label, item.Detail, item.Key) {
			p.matches = append(p.matches, fuzzy.Match{Str: labels[i], Index: i})
		}
	}
	p.menu.Count, p.menu.Index = len(p.matches), 0
}

func (p *Picker) do(action string) bool {
	switch action {
	case "":
		return false
	case "accept":
		p.accept()
	case "close":
		p.env.Stack.Close(p)
	default:
		p.menu.Move(vlist.Distance(action, base.Area(p.menu).H))
	}
	return true
}

func (p *Picker) mouse(m input.Mouse) bool {
	if row, ok := p.menu.Clicked(m); ok {
		p.menu.Index = row
		p.accept()
	} else if base.IsClick(m) && !base.Area(p).Contains(m.X, m.Y) {
		p.env.Stack.Close(p)
	} else {
		p.menu.Move(base.WheelRows(m) / 3)
	}
	return true
}

func (p *Picker) accept() {
	p.env.Stack.Close(p)
	found := len(p.matches) > 0
	if p.TakeQuery != nil && p.TakeQuery(p.query.Text(), found) || !found {
		return
	}
	if item := p.items[p.matches[p.menu.Index].Index]; item.Disabled != "" {
		p.env.Notice.Warn("%s", item.Disabled)
	} else if item.Run != nil {
		item.Run()
	}
}

// SetRect centres the picker in an area. Its size does not change while one types.
func (p *Picker) SetRect(x, y, w, h int) {
	width := min(max(w-6, 40), 96)
	height := min(max(len(p.items), 1)+4, max(h-4, 8), 28)
	base.SetArea(p.Frame, cells.Rect{X: x, Y: y, W: w, H: h}.Center(width, height))
	p.ResizeItem(p.query, min(1, p.Inner().H), 0)
}

// Draw implements tview.Primitive.
func (p *Picker) Draw(s tcell.Screen) {
	th := p.env.Theme
	count := fmt.Sprintf("%d/%d", len(p.matches), len(p.items))
	p.SetTitle(th.BorderFocus, cells.Line{cells.S(p.title, th.Title)}, cells.Line{cells.S(count, th.Dim)})
	p.query.Label = cells.S(" › ", th.Accent)
	p.Frame.Draw(s)
	if list := base.Area(p.menu); list.H > 0 {
		cells.PutLines(s, list.Row(-1), cells.Line{cells.S(strings.Repeat("─", list.W), th.Border)})
		if len(p.matches) == 0 {
			cells.PutLines(s, list, cells.Line{cells.S("   nothing matches", th.Dim)})
		}
	}
}

func (p *Picker) row(i, width int) cells.Line {
	th, match := p.env.Theme, p.matches[i]
	item := p.items[match.Index]
	style, detail := th.Text, cells.S("  "+item.Detail, th.Dim)
	if item.Disabled != "" {
		style, detail = th.Dim, cells.S("  "+item.Disabled, th.Dim.Italic(true))
	}
	line := cells.Line{cells.S("   ", th.Text)}
	if i == p.menu.Index {
		line[0] = cells.S(" ▸ ", th.Accent)
	}
	at := 0
	for cluster := range vt.Clusters(match.Str) {
		span := cells.S(cluster, style)
		if slices.Contains(match.MatchedIndexes, at) {
			span.Style = th.Match
		}
		line = append(line, span)
		at += len(cluster)
	}
	line = append(line.Pad(max(line.Width(), 3+min(p.labelWidth, width/2)), th.Text), detail)
	return cells.Spread(line, cells.Line{cells.S(item.Key+" ", th.Key)}, width)
}
