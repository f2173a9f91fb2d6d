package memory

import (
	"fmt"
	"strings"
	"sync"
	"testing"

	"pimux/teams/internal/fixture"
)

func TestConcurrentNotesAllArriveWhole(t *testing.T) {
	m := Of(fixture.Project(t, fixture.Files{".pi/teams/t/memory/style.md": "Tabs.", ".pi/teams/t/notes.jsonl": `{"type":"risk","message":"no newline"}`}), "t")
	var group sync.WaitGroup
	for i := range 8 {
		group.Go(func() {
			for _, kind := range []string{"", "Risk"} {
				if err := m.Add("ada", kind, fmt.Sprintf("note %d\nof two lines", i), fixture.Noon); err != nil {
					t.Error(err)
				}
			}
		})
	}
	group.Wait()
	text, err := m.Read()
	fixture.OK(t, err)
	fixture.Has(t, text, "### style.md\n\nTabs.", "- 2026-05-01, ada: note 7\n  of two lines")
	fixture.Equal(t, strings.Count(text, "of two lines"), 8)
	notes, err := m.Notes()
	fixture.OK(t, err)
	fixture.Equal(t, len(notes), 9)
	fixture.Refused(t, m.Add("ada", "rumour", "x", fixture.Noon), "use one of decision")
	fixture.Refused(t, m.Add("ada", "", strings.Repeat("x", MaxNote+1), fixture.Noon), "1 to 4096 bytes")
}

func TestBriefing(t *testing.T) {
	root := fixture.Project(t, fixture.Files{
		".pi/messenger/team/charter.md": "Their charter.", ".crew/knowledge.md": "- Tests: make check", ".pi/teams/t/memory/private.md": "Only with access.",
		".pi/messenger/team/memory.jsonl": `{"ts":"2026-01-01T00:00:00Z","agent":"Fox","type":"decision","message":"Use SQLite"}` + "\n{torn\n",
	})
	_, err := Of(root, "").SetCharter("For everyone.", false, fixture.Noon)
	fixture.OK(t, err)
	_, err = Of(root, "t").SetCharter("For t.", true, fixture.Noon)
	fixture.OK(t, err)
	fixture.OK(t, Of(root, "t").Add("ada", "interface", "Get returns nil", fixture.Noon))
	notes, err := Of(root, "t").Notes()
	fixture.Refused(t, err, "memory.jsonl:2:")
	fixture.Has(t, DescribeNotes(notes, MaxOfKind), "### Decisions\n\n- 2026-01-01, Fox: Use SQLite", "Get returns nil")
	text, err := Briefing(root, "t")
	fixture.OK(t, err)
	fixture.Has(t, text, "Their charter.\n\nFor everyone.\n\nFor t.", "make check")
	fixture.Lacks(t, text, "Only with access", "Use SQLite")
	text, _ = Briefing(root, "other")
	notes, _ = Of(root, "other").Notes()
	text += DescribeNotes(notes, MaxOfKind)
	fixture.Has(t, text, "For everyone.")
	fixture.Lacks(t, text, "For t.", "Get returns nil")
}

func TestBriefingKeepsItsSize(t *testing.T) {
	root := fixture.Project(t, fixture.Files{".crew/knowledge.md": strings.Repeat("é", maxKnowledge), ".pi/teams/charter.md": strings.Repeat("c", 2*maxCharter), ".pi/teams/t/charter.md": "Short."})
	for i := range 6 {
		fixture.OK(t, Of(root, "t").Add("ada", "risk", fmt.Sprint("risk", i, strings.Repeat("r", 2000)), fixture.Noon))
	}
	text, err := Briefing(root, "t")
	fixture.OK(t, err)
	notes, err := Of(root, "t").Notes()
	fixture.OK(t, err)
	text += DescribeNotes(notes, MaxOfKind)
	fixture.Has(t, text, "risk5", "Short.", "Older ones are left out", "The rest is in .crew/knowledge.md")
	fixture.Lacks(t, text, "risk0")
	if len(text) > maxKnowledge+maxCharter+MaxOfKind {
		t.Errorf("the briefing has %d bytes", len(text))
	}
}
