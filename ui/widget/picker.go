package widget

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gdamore/tcell/v2"
	"github.com/sahilm/fuzzy"

	"pimux/keymap"
	"pimux/panes/input"
	"pimux/panes/vt"
	"pimux/themes"
	"pimux/ui/cells"
)

// Item is one entry of a Picker.
type Item struct {
	Label, Detail string
	Key           string // shown at the right
	Disabled      string // why it cannot act now; shown in place of Detail
	Value         any
}

// Picker is a list that narrows as one types, with the keys of the mode "picker".
type Picker struct {
	title         string
	items         []Item
	query         Editor
	matches       fuzzy.Matches
	selected, top int
	frame, list   cells.Rect // as last drawn
}

// NewPicker returns a picker that shows items in their order until something is typed.
func NewPicker(title string, items []Item) *Picker {
	p := &Picker{title: title, items: items, query: Editor{OneLine: true, Placeholder: "type to search"}}
	p.filter()
	return p
}

// Query returns what has been typed.
func (p *Picker) Query() string { return p.query.Text() }

// Selected returns the selected item, if anything matches.
func (p *Picker) Selected() (Item, bool) {
	if len(p.matches) == 0 {
		return Item{}, false
	}
	return p.items[p.matches[p.selected].Index], true
}

// filter ranks an exact label first, then labels that match fuzzily, then items that have every word anywhere.
// Fuzzy matching of whole sentences would match nearly all of them.
func (p *Picker) filter() {
	query := strings.TrimSpace(p.Query())
	labels := make([]string, len(p.items))
	for i, item := range p.items {
		labels[i] = cells.Clean(item.Label)
	}
	p.matches, p.selected = fuzzy.Find(query, labels), 0
	if i := slices.IndexFunc(p.matches, func(m fuzzy.Match) bool { return m.Str == query }); i > 0 {
		exact := p.matches[i]
		p.matches = slices.Insert(slices.Delete(p.matches, i, i+1), 0, exact)
	}
	listed := map[int]bool{}
	for _, m := range p.matches {
		listed[m.Index] = true
	}
	words := strings.Fields(strings.ToLower(query))
	for i, item := range p.items {
		text := strings.ToLower(item.Label + " " + item.Detail + " " + item.Key)
		if !listed[i] && !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(text, word) }) {
			p.matches = append(p.matches, fuzzy.Match{Str: labels[i], Index: i})
		}
	}
}

// Handle applies an event. It may return Accepted with nothing selected, or with a disabled item.
func (p *Picker) Handle(ev input.Event, keys *keymap.Map) Outcome {
	if m, ok := ev.(input.Mouse); ok {
		return p.mouse(m)
	}
	key, _ := ev.(input.Key)
	switch keys.Lookup("picker", key.Name()) {
	case "accept":
		return Accepted
	case "close":
		return Dismissed
	case "down":
		p.move(1)
	case "up":
		p.move(-1)
	case "page_down":
		p.move(p.list.H)
	case "page_up":
		p.move(-p.list.H)
	default:
		if before := p.Query(); p.query.Handle(ev, keys) && p.Query() != before {
			p.filter()
		}
	}
	return Open
}

func (p *Picker) move(by int) { p.selected = max(min(p.selected+by, len(p.matches)-1), 0) }

func (p *Picker) mouse(m input.Mouse) Outcome {
	switch row := p.top + m.Y - p.list.Y; {
	case m.Action != input.MousePress:
	case m.Button == input.WheelDown:
		p.move(1)
	case m.Button == input.WheelUp:
		p.move(-1)
	case m.Button != input.ButtonLeft:
	case !p.frame.Contains(m.X, m.Y):
		return Dismissed
	case p.list.Contains(m.X, m.Y) && row < len(p.matches):
		p.selected = row
		return Accepted
	}
	return Open
}

// Draw shows the picker in the middle of area. Its size does not change while one types.
func (p *Picker) Draw(s tcell.Screen, area cells.Rect, th *themes.Theme) {
	p.frame = area.Center(min(max(area.W-6, 40), 96), min(max(len(p.items), 1)+4, max(area.H-4, 8), 28))
	inner := panel(s, p.frame, th, th.BorderFocus, p.title, fmt.Sprintf("%d/%d", len(p.matches), len(p.items)))
	p.list = cells.Rect{X: inner.X, Y: inner.Y + 2, W: inner.W, H: max(inner.H-2, 0)}
	if inner.H == 0 {
		return
	}
	used := cells.Put(s, inner.X, inner.Y, inner.W, cells.Line{cells.S(" › ", th.Accent)})
	p.query.Draw(s, cells.Rect{X: inner.X + used, Y: inner.Y, W: inner.W - used - 1, H: 1}, th, true)
	if p.list.H == 0 {
		return
	}
	cells.Put(s, inner.X, inner.Y+1, inner.W, cells.Line{cells.S(strings.Repeat("─", inner.W), th.Border)})
	if len(p.matches) == 0 {
		cells.Put(s, p.list.X, p.list.Y, p.list.W, cells.Line{cells.S("   nothing matches", th.Dim)})
	}
	column := 0
	for _, item := range p.items {
		column = max(column, min(cells.Width(item.Label), inner.W/2))
	}
	p.top = cells.ScrollTo(p.top, p.selected, p.list.H, len(p.matches))
	for y := range min(p.list.H, len(p.matches)-p.top) {
		cells.Put(s, p.list.X, p.list.Y+y, p.list.W, p.row(p.top+y, column, th))
	}
}

func (p *Picker) row(i, column int, th *themes.Theme) cells.Line {
	match := p.matches[i]
	item := p.items[match.Index]
	style, detail := th.Text, cells.S("  "+item.Detail, th.Dim)
	if item.Disabled != "" {
		style, detail = th.Dim, cells.S("  "+item.Disabled, th.Dim.Italic(true))
	}
	line, at := cells.Line{cells.S("   ", th.Text)}, 0
	for cluster := range vt.Clusters(match.Str) {
		span := cells.S(cluster, style)
		if slices.Contains(match.MatchedIndexes, at) {
			span.Style = th.Match
		}
		line, at = append(line, span), at+len(cluster)
	}
	line = append(line.Pad(max(line.Width(), 3+column), th.Text), detail)
	line = cells.Spread(line, cells.Line{cells.S(item.Key+" ", th.Key)}, p.list.W)
	if i != p.selected {
		return line
	}
	if len(line) > 0 && line[0].Text == "   " {
		line[0] = cells.S(" ▸ ", th.Accent)
	}
	return line.Over(th.Selection)
}
