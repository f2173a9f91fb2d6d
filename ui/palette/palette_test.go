package palette

import (
	"slices"
	"strings"
	"testing"

	"pimux/sessions/api"
)

func TestEveryCommandHasWordsForItsResult(t *testing.T) {
	for _, c := range api.Commands() {
		_, describes := c.Result.MethodByName("String")
		if offerable(c) && !c.Local && !describes && !slices.Contains([]string{"view.Session", "api.None"}, c.Result.String()) {
			t.Errorf("the palette cannot show the %s of %s", c.Result, c.Name)
		}
		if found, rest := findCommand(strings.Fields(c.Name)); offerable(c) && (found != c || len(rest) > 0) {
			t.Errorf("the palette does not find %s", c.Name)
		}
	}
}
