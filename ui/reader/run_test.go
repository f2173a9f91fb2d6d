package reader

import (
	"testing"

	"pimux/panes/input"
	"pimux/themes"
	"pimux/ui/mount"
)

func TestAloneItFitsTheThemeToTheTerminal(t *testing.T) {
	t.Setenv("COLORTERM", "truecolor")
	t.Setenv("NO_COLOR", "")
	theme := themes.Default()
	a := &alone{theme: theme, reader: &Reader{host: &mount.Host{Theme: theme}}}
	a.handle(input.Color{Index: input.Background})
	for i := range a.palette {
		a.handle(input.Color{Index: i, R: 40})
	}
	if a.reader.host.Theme.Error == theme.Error {
		t.Error("errors stay dark red on black")
	}
}
