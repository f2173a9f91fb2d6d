package catalog

import (
	"os"
	"strings"
	"testing"

	"pimux/teams/internal/fixture"
	"pimux/teams/memory"
)

func TestLinksOutOfTheProjectAreNotRead(t *testing.T) {
	root := fixture.Project(t, fixture.Files{"~/secret.md": "hunter2", ".pi/teams/t/memory/keep": ""})
	for _, link := range []string{".pi/teams/knowledge.md", ".pi/teams/charter.md", ".pi/teams/t/memory/MEMORY.md", "PRD.md"} {
		fixture.OK(t, os.Symlink(fixture.Locate(root, "~/secret.md"), fixture.Locate(root, link)))
	}
	briefing, err := memory.Briefing(root, "t")
	fixture.Refused(t, err, "knowledge.md", "charter.md")
	notes, err := memory.Of(root, "t").Read()
	fixture.Refused(t, err, "MEMORY.md")
	_, prd, err := FindPRD(root, "")
	fixture.Refused(t, err, "PRD.md")
	fixture.Lacks(t, briefing+notes+prd, "hunter2")
	fixture.Refused(t, memory.Of(root, "t").Add("ada", "", "x", fixture.Noon), "MEMORY.md")
}

func TestAgentsOwnMemory(t *testing.T) {
	root := fixture.Project(t, fixture.Files{".crew/agents/a.md": "---\nmemory: user\n---\n", "~/.pi/agent-memory/a/MEMORY.md": strings.Repeat("early\n", 200) + "line 201"})
	m, err := Role(root, nil, "a")
	fixture.OK(t, err)
	fixture.Equal(t, strings.Count(m.Prompt, "early"), 200)
	fixture.Lacks(t, m.Prompt, "line 201")
}

func TestFindPRD(t *testing.T) {
	root := fixture.Project(t, fixture.Files{"docs/PRD.md": "later", "DESIGN.md": "\ufeffdesign\r\n", "SPEC.md": " \n", "big.md": strings.Repeat("x", 2*maxPRD)})
	path, text, err := FindPRD(root, "")
	fixture.OK(t, err)
	fixture.Equal(t, path+" "+text, "DESIGN.md design")
	_, text, err = FindPRD(root, "big.md")
	fixture.OK(t, err)
	fixture.Equal(t, len(text), maxPRD)
	_, _, err = FindPRD(root, "gone.md")
	fixture.Refused(t, err, "gone.md")
	path, _, err = FindPRD(t.TempDir(), "")
	fixture.OK(t, err)
	fixture.Equal(t, path, "")
}

func TestSkills(t *testing.T) {
	root := fixture.Project(t, fixture.Files{
		"~/.pi/agent/skills/sql/SKILL.md":       "---\nname: sql\ndescription: the user's\n---\n",
		"~/.agents/skills/group/deep/SKILL.md":  "---\nname: deep\ndescription: nested\nmetadata:\n  name: other\n---\n",
		".pi/messenger/crew/skills/database.md": "---\nname: sql\ndescription: the project's\n---\n",
		".pi/skills/hidden/SKILL.md":            "---\ndescription: x\ndisable-model-invocation: true\n---\n",
	})
	fixture.OK(t, os.Symlink("..", fixture.Locate(root, ".pi/skills/loop")))
	skills := Skills(root)
	fixture.Equal(t, skills, []Skill{{"sql", "the project's", fixture.Locate(root, ".pi/messenger/crew/skills/database.md")}, {"deep", "nested", fixture.Locate(root, "~/.agents/skills/group/deep/SKILL.md")}})
	fixture.Has(t, SkillIndex(skills, nil), "- sql: the project's\n- deep: nested")
	fixture.Has(t, SkillIndex(skills, []string{"SQL"}), "database.md")
	fixture.Equal(t, SkillIndex(skills, []string{}), "")
}
