package diagram

import (
	"flag"
	"strings"
	"testing"

	"github.com/gdamore/tcell/v2"
	"pgregory.net/rapid"

	"pimux/ui/cells"
)

// picture draws tasks written as "id dependency...".
func picture(width int, tasks ...string) string {
	var nodes []Node
	for _, task := range tasks {
		words := strings.Fields(task)
		nodes = append(nodes, Node{ID: words[0], After: words[1:], Title: cells.Line{{Text: words[0]}}, Detail: cells.Line{{Text: "done"}}})
	}
	text := ""
	for _, line := range Draw(nodes, width, tcell.StyleDefault) {
		text += "\n" + line.String()
	}
	return text
}

func TestDiamondLeavesOutTheImpliedEdge(t *testing.T) {
	want := `
         ╭ a ────────────╮
         │ done          │
         ╰───────┬───────╯
        ╭────────┴────────╮
        ▼                 ▼
╭ b ────────────╮ ╭ c ────────────╮
│ done          │ │ done          │
╰───────┬───────╯ ╰───────┬───────╯
        ╰────────┬────────╯
                 ▼
         ╭ d ────────────╮
         │ done          │
         ╰───────────────╯`
	if got := picture(35, "a", "b a", "c a", "d a b c"); got != want {
		t.Errorf("got%s\nwant%s", got, want)
	}
}

func TestWideGraphBecomesAList(t *testing.T) {
	want := `
─ a  done
▼
╭ b  done
╰ c  done
▼
─ d  done  after c`
	if got := picture(30, "a", "b a", "c a", "d c"); got != want {
		t.Errorf("got%s\nwant%s", got, want)
	}
}

func TestAnyGraphFitsAndShowsEveryTask(t *testing.T) {
	_ = flag.Set("rapid.seed", "1")
	ids := strings.Fields("A B C D E F G H")
	rapid.Check(t, func(t *rapid.T) {
		var tasks []string
		for i, id := range ids {
			// Now and then an edge goes backwards, as in a damaged file.
			from := ids[:max(1, i, rapid.IntRange(-40, len(ids)).Draw(t, "reach"))]
			tasks = append(tasks, id+" "+strings.Join(rapid.SliceOfN(rapid.SampledFrom(from), 0, 3).Draw(t, "after"), " "))
		}
		width := rapid.IntRange(12, 160).Draw(t, "width")
		got := picture(width, tasks...)
		for _, id := range ids {
			if !strings.Contains(got, " "+id+" ") {
				t.Fatalf("%s is missing:%s", id, got)
			}
		}
		for line := range strings.SplitSeq(got, "\n") {
			if cells.Width(line) > width {
				t.Fatalf("wider than %d:%s", width, got)
			}
		}
	})
}
