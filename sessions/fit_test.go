package sessions

import (
	"fmt"
	"strings"
	"testing"
)

func wantAll(t *testing.T, what, text string, words ...string) {
	t.Helper()
	for _, word := range words {
		if strings.Count(text, word) != 1 {
			t.Errorf("%s does not have %q once:\n%s", what, word, text)
		}
	}
}

func TestFitKeepsTheTask(t *testing.T) {
	task := "## Your task\n\n" + strings.Repeat("Do it. ", 300) + "\n\n"
	for _, handoffs := range []int{1, 3, 500} {
		text := "## Goal of the team\n\nA goal.\n\n" + task
		for i := range handoffs {
			text += fmt.Sprintf("## From t%d\n\nStart. %s End.\n", i, strings.Repeat("é", 9000))
		}
		got := Fit(text, 6000, "\nThe rest.")
		if len(got) > 6000 {
			t.Errorf("%d handoffs take %d bytes", handoffs, len(got))
		}
		wantAll(t, "the prompt", got, task, "A goal.", "## From t0\n\nStart.", "The rest.")
	}
	if got := Fit("## Your task\n\n"+strings.Repeat("x", 9000), 2000, ""); len(got) > 2000 {
		t.Errorf("a long task takes %d bytes", len(got))
	}
}
