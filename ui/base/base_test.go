package base_test

import (
	"strings"
	"testing"

	"github.com/gdamore/tcell/v2"
	"github.com/rivo/tview"

	"pimux/ui/base"
	"pimux/ui/cells"
	"pimux/ui/term"
	"pimux/ui/uitest"
)

func TestFrameTitlesGiveWay(t *testing.T) {
	for _, want := range []string{"╭─ implementer ──── $0.21 ─╮", "╭─ impleme… ─ $0.21 ─╮", "╭─ impleme… ─╮", "╭──╮"} {
		f := base.NewFrame(0)
		f.SetTitle(tcell.StyleDefault, cells.Line{{Text: "implementer"}}, cells.Line{{Text: "$0.21"}})
		if got, _, _ := strings.Cut(term.NewSim(cells.Width(want), 3).Draw(f), "\n"); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

type stockList struct{ *tview.List }

func (*stockList) Mode() string      { return "picker" }
func (*stockList) Place() base.Place { return base.Screen }

func TestAWidgetOfTviewWorksAsAView(t *testing.T) {
	u, chosen := uitest.New(t, 20, 6), ""
	list := tview.NewList().ShowSecondaryText(false).AddItem("one", "", 0, nil).AddItem("two", "", 0, nil).AddItem("three", "", 't', nil)
	list.SetSelectedFunc(func(_ int, text, _ string, _ rune) { chosen += text + " " })
	u.Env.Stack.Open(&stockList{list})
	u.Press("\x1b[B\rt\x1b[<0;6;1M")
	if chosen != "two three one " {
		t.Errorf("chosen: %q", chosen)
	}
}
