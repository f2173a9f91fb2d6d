package dialog

import (
	"cmp"
	"strings"

	"github.com/gdamore/tcell/v2"
	"github.com/rivo/tview"

	"pimux/panes/input"
	"pimux/ui/base"
	"pimux/ui/cells"
	"pimux/ui/editor"
)

// PromptOptions describe a Prompt. Only Label is needed.
type PromptOptions struct {
	Label, Text, Placeholder string
	// Mode is that of the key map, and "line" unless given.
	Mode string
	// Lines allows more than one.
	Lines bool
	// Filter is called with each new text, and with "" if the text is dropped.
	Filter func(text string)
	Accept func(text string)
	// Other sees each key before the editor, with its action in Mode.
	Other func(action string) (used bool)
}

// A Prompt reads a text in the status row.
type Prompt struct {
	*tview.Flex
	// Label may be changed while the prompt is open.
	Label string

	env     *base.Env
	options PromptOptions
	editor  *editor.Editor
}

// OpenPrompt asks for a text.
func OpenPrompt(env *base.Env, options PromptOptions) *Prompt {
	p := &Prompt{Flex: base.NewFlex(tview.FlexRow), Label: options.Label, env: env, options: options}
	p.editor = editor.New(env, options.Placeholder)
	p.editor.OneLine = !options.Lines
	p.editor.SetText(options.Text)
	p.editor.Changed = func() { call(options.Filter, p.editor.Text()) }
	p.AddItem(p.editor, 0, 1, true)
	p.SetInputCapture(env.OnAction(p, p.do))
	p.SetMouseCapture(env.OnMouse(nil, func(input.Mouse) bool { return true }))
	env.Stack.Open(p)
	return p
}

func call(f func(string), text string) {
	if f != nil {
		f(text)
	}
}

func (p *Prompt) do(action string) bool {
	switch action {
	case "accept":
		p.env.Stack.Close(p)
		call(p.options.Accept, p.editor.Text())
	case "back", "close":
		p.env.Stack.Close(p)
		call(p.options.Filter, "")
	default:
		return p.options.Other != nil && p.options.Other(action)
	}
	return true
}

// Mode implements base.View.
func (p *Prompt) Mode() string { return cmp.Or(p.options.Mode, "line") }

// Place implements base.View.
func (*Prompt) Place() base.Place { return base.StatusRow }

// Badge implements base.Badger. The mode "line" serves many purposes, so the label says which.
func (p *Prompt) Badge() string { return cmp.Or(p.options.Mode, strings.Fields(p.Label)[0]) }

// Height implements base.Grower.
func (p *Prompt) Height(row cells.Rect) int {
	p.editor.Label = cells.S(cells.Truncate(" "+p.Label+" › ", row.W/2), p.env.Theme.Accent)
	return p.editor.Height(row.W, (row.Y+1)/3)
}

// Draw implements tview.Primitive.
func (p *Prompt) Draw(s tcell.Screen) {
	cells.Fill(s, base.Area(p))
	p.Flex.Draw(s)
}
