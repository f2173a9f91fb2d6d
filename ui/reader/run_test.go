package reader

import (
	"testing"

	"pimux/panes/input"
	"pimux/themes"
	"pimux/ui/uitest"
)

func TestAloneItFitsTheThemeToTheTerminal(t *testing.T) {
	t.Setenv("COLORTERM", "truecolor")
	t.Setenv("NO_COLOR", "")
	u := uitest.New(t, 0, 0)
	theme, a := themes.Default(), standalone{&Reader{env: u.Env}}
	a.handle(input.Color{Index: input.Background})
	for i := range 16 {
		a.handle(input.Color{Index: i, R: 40})
	}
	if u.Env.Theme.Error == theme.Error {
		t.Error("errors stay dark red on black")
	}
}
