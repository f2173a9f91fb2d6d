package editor

import (
	"github.com/gdamore/tcell/v2"
	"github.com/rivo/tview"
)

// A Field is an Editor as an item of a tview.Form.
type Field struct {
	*Editor
	// Rows is the height that the form gives it.
	Rows int
}

// GetLabel is empty, since the form would read tags in it. The editor draws its own.
func (*Field) GetLabel() string { return "" }

// SetFormAttributes changes nothing: the theme decides the colours.
func (f *Field) SetFormAttributes(int, tcell.Color, tcell.Color, tcell.Color, tcell.Color) tview.FormItem {
	return f
}

// GetFieldWidth asks for all that there is.
func (*Field) GetFieldWidth() int { return 0 }

// GetFieldHeight returns Rows.
func (f *Field) GetFieldHeight() int { return max(1, f.Rows) }

// SetFinishedFunc changes nothing: the key map decides which keys leave a field.
func (f *Field) SetFinishedFunc(func(tcell.Key)) tview.FormItem { return f }

// SetDisabled makes the field ignore keys and pastes.
func (f *Field) SetDisabled(disabled bool) tview.FormItem {
	f.disabled = disabled
	return f
}
