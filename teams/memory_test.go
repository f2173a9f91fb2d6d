package teams

import (
	"fmt"
	"os"
	"strings"
	"sync"
	"testing"
	"time"
)

var noon = time.Date(2026, 5, 1, 12, 0, 0, 0, time.UTC)

func TestConcurrentNotesAllArriveWhole(t *testing.T) {
	m := MemoryOf(project(t, files{".pi/teams/t/memory/style.md": "Tabs.", ".pi/teams/t/notes.jsonl": `{"type":"risk","message":"no newline"}`}), "t")
	var group sync.WaitGroup
	for i := range 8 {
		group.Go(func() {
			for _, kind := range []string{"", "Risk"} {
				if err := m.Add("ada", kind, fmt.Sprintf("note %d\nof two lines", i), noon); err != nil {
					t.Error(err)
				}
			}
		})
	}
	group.Wait()
	text, err := m.Read()
	ok(t, err)
	has(t, text, "### style.md\n\nTabs.", "- 2026-05-01, ada: note 7\n  of two lines")
	equal(t, strings.Count(text, "of two lines"), 8)
	notes, err := m.Notes()
	ok(t, err)
	equal(t, len(notes), 9)
	refused(t, m.Add("ada", "rumour", "x", noon), "use one of decision")
	refused(t, m.Add("ada", "", strings.Repeat("x", MaxNote+1), noon), "1 to 4096 bytes")
}

func TestBriefing(t *testing.T) {
	root := project(t, files{
		".pi/messenger/team/charter.md": "Their charter.", ".crew/knowledge.md": "- Tests: make check", ".pi/teams/t/memory/private.md": "Only with access.",
		".pi/messenger/team/memory.jsonl": `{"ts":"2026-01-01T00:00:00Z","agent":"Fox","type":"decision","message":"Use SQLite"}` + "\n{torn\n",
	})
	_, err := MemoryOf(root, "").SetCharter("For everyone.", false, noon)
	ok(t, err)
	_, err = MemoryOf(root, "t").SetCharter("For t.", true, noon)
	ok(t, err)
	ok(t, MemoryOf(root, "t").Add("ada", "interface", "Get returns nil", noon))
	text, err := Briefing(root, "t")
	refused(t, err, "memory.jsonl:2:")
	has(t, text, "Their charter.\n\nFor everyone.\n\nFor t.", "### Decisions\n\n- 2026-01-01, Fox: Use SQLite", "Get returns nil", "make check")
	lacks(t, text, "Only with access")
	text, _ = Briefing(root, "other")
	has(t, text, "For everyone.")
	lacks(t, text, "For t.", "Get returns nil")
}

func TestBriefingKeepsItsSize(t *testing.T) {
	root := project(t, files{".crew/knowledge.md": strings.Repeat("é", maxKnowledge), ".pi/teams/charter.md": strings.Repeat("c", 2*maxCharter), ".pi/teams/t/charter.md": "Short."})
	for i := range 6 {
		ok(t, MemoryOf(root, "t").Add("ada", "risk", fmt.Sprint("risk", i, strings.Repeat("r", 2000)), noon))
	}
	text, err := Briefing(root, "t")
	ok(t, err)
	has(t, text, "risk5", "Short.", "Older ones are left out", "The rest is in .crew/knowledge.md")
	lacks(t, text, "risk0")
	if len(text) > maxKnowledge+maxCharter+maxNotes {
		t.Errorf("the briefing has %d bytes", len(text))
	}
}

func TestLinksOutOfTheProjectAreNotRead(t *testing.T) {
	root := project(t, files{"~/secret.md": "hunter2", ".pi/teams/t/memory/keep": ""})
	for _, link := range []string{".pi/teams/knowledge.md", ".pi/teams/charter.md", ".pi/teams/t/memory/MEMORY.md", "PRD.md"} {
		ok(t, os.Symlink(locate(root, "~/secret.md"), locate(root, link)))
	}
	briefing, err := Briefing(root, "t")
	refused(t, err, "knowledge.md", "charter.md")
	memory, err := MemoryOf(root, "t").Read()
	refused(t, err, "MEMORY.md")
	_, prd, err := FindPRD(root, "")
	refused(t, err, "PRD.md")
	lacks(t, briefing+memory+prd, "hunter2")
	refused(t, MemoryOf(root, "t").Add("ada", "", "x", noon), "MEMORY.md")
}

func TestAgentsOwnMemory(t *testing.T) {
	root := project(t, files{".crew/agents/a.md": "---\nmemory: user\n---\n", "~/.pi/agent-memory/a/MEMORY.md": strings.Repeat("early\n", 200) + "line 201"})
	m, err := Role(root, nil, "a")
	ok(t, err)
	equal(t, strings.Count(m.Prompt, "early"), 200)
	lacks(t, m.Prompt, "line 201")
}

func TestFindPRD(t *testing.T) {
	root := project(t, files{"docs/PRD.md": "later", "DESIGN.md": "\ufeffdesign\r\n", "SPEC.md": " \n", "big.md": strings.Repeat("x", 2*maxPRD)})
	path, text, err := FindPRD(root, "")
	ok(t, err)
	equal(t, path+" "+text, "DESIGN.md design")
	_, text, err = FindPRD(root, "big.md")
	ok(t, err)
	equal(t, len(text), maxPRD)
	_, _, err = FindPRD(root, "gone.md")
	refused(t, err, "gone.md")
	path, _, err = FindPRD(t.TempDir(), "")
	ok(t, err)
	equal(t, path, "")
}

func TestSkills(t *testing.T) {
	root := project(t, files{
		"~/.pi/agent/skills/sql/SKILL.md":       "---\nname: sql\ndescription: the user's\n---\n",
		"~/.agents/skills/group/deep/SKILL.md":  "---\nname: deep\ndescription: nested\nmetadata:\n  name: other\n---\n",
		".pi/messenger/crew/skills/database.md": "---\nname: sql\ndescription: the project's\n---\n",
		".pi/skills/hidden/SKILL.md":            "---\ndescription: x\ndisable-model-invocation: true\n---\n",
	})
	ok(t, os.Symlink("..", locate(root, ".pi/skills/loop")))
	skills := Skills(root)
	equal(t, skills, []Skill{{"sql", "the project's", locate(root, ".pi/messenger/crew/skills/database.md")}, {"deep", "nested", locate(root, "~/.agents/skills/group/deep/SKILL.md")}})
	has(t, SkillIndex(skills, nil), "- sql: the project's\n- deep: nested")
	has(t, SkillIndex(skills, []string{"SQL"}), "database.md")
	equal(t, SkillIndex(skills, []string{}), "")
}
