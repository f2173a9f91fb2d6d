package catalog

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"pimux/teams"
	"pimux/teams/format"
	"pimux/teams/internal/disk"
)

// maxSkillIndex bounds the index that a planner sees.
const maxSkillIndex = 8 << 10

// A Skill is a file of know-how that a member reads when it needs it.
type Skill struct {
	Name        string `json:"name"`
	Description string `json:"description"`
	Path        string `json:"path"`
}

// Skills finds the skills in the folders of Pi and pi-messenger. A project's replace the user's.
func Skills(root string) []Skill { return newCatalog(root).usableSkills() }

func (c *catalog) usableSkills() []Skill {
	var skills []Skill
	for _, r := range c.allSkills() {
		if r.ShadowedBy == "" && r.Error == "" && !r.Disabled {
			skills = append(skills, Skill{r.Name, r.Description, c.abs(r.Source)})
		}
	}
	return skills
}

func (c *catalog) unknownSkills(names []string) []string {
	if len(names) == 0 {
		return nil
	}
	known := map[string]bool{}
	for _, s := range c.usableSkills() {
		known[strings.ToLower(s.Name)] = true
	}
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return known[strings.ToLower(name)] })
}

func (c *catalog) allSkills() []teams.Resource {
	if c.skills != nil {
		return c.skills
	}
	c.skills = []teams.Resource{}
	pi := filepath.Join(disk.Home(), ".pi/agent")
	seen := map[string]bool{}
	for _, dir := range []string{disk.MessengerDir + "/crew/skills", ".pi/skills", ".agents/skills", disk.CrewDir(c.root) + "/skills",
		filepath.Join(disk.PiDir(), "skills"), filepath.Join(pi, "skills"), filepath.Join(disk.Home(), ".agents/skills")} {
		c.walkSkills(dir, 0, seen)
	}
	strongest := shadows{}
	for i := range c.skills {
		strongest.mark(&c.skills[i])
	}
	return c.skills
}

// walkSkills takes a folder's SKILL.md, or else looks in its folders. At the top, any Markdown
// file is a skill. Links are followed, and seen keeps that from going round.
func (c *catalog) walkSkills(dir string, depth int, seen map[string]bool) {
	const maxDepth = 4
	resolved, err := filepath.EvalSymlinks(c.abs(dir))
	if err != nil || seen[resolved] || depth > maxDepth {
		return
	}
	seen[resolved] = true
	entries, _ := os.ReadDir(resolved) // a link may lead to a file
	if depth > 0 && slices.ContainsFunc(entries, func(e os.DirEntry) bool { return e.Name() == "SKILL.md" }) {
		c.skills = append(c.skills, c.readSkill(filepath.Join(dir, "SKILL.md"), filepath.Base(dir)))
		return
	}
	for _, entry := range entries {
		switch name := entry.Name(); {
		case name[0] == '.' || name == "node_modules":
		case depth == 0 && format.CrewAgent().Matches(name):
			c.skills = append(c.skills, c.readSkill(filepath.Join(dir, name), name[:len(name)-len(".md")]))
		case !entry.Type().IsRegular():
			c.walkSkills(filepath.Join(dir, name), depth+1, seen)
		}
	}
}

func (c *catalog) readSkill(file, name string) teams.Resource {
	r := teams.Resource{Kind: teams.KindSkill, Name: name, Layer: teams.Project, Source: file}
	if filepath.IsAbs(file) {
		r.Layer = teams.User
	}
	data, err := c.readSource(file)
	if err == nil {
		err = format.ParseSkill(&r, data)
	}
	if err != nil {
		r.Error = err.Error()
	}
	return r
}

// SkillIndex words the named skills for a member's prompt, with the files to read. With nil names
// it is the index of all, for a planner. It is empty if there is nothing to list.
func SkillIndex(skills []Skill, names []string) string {
	const maxDescription = 200
	var b strings.Builder
	for i, s := range skills {
		if len(s.Description) > maxDescription {
			s.Description = strings.ToValidUTF8(s.Description[:maxDescription], "") + "…"
		}
		if names == nil && b.Len() > maxSkillIndex {
			fmt.Fprintf(&b, "\n(%d more are left out.)", len(skills)-i)
			break
		}
		if names == nil {
			fmt.Fprintf(&b, "\n- %s: %s", s.Name, s.Description)
		} else if slices.ContainsFunc(names, func(name string) bool { return strings.EqualFold(name, s.Name) }) {
			fmt.Fprintf(&b, "\n- %s: %s (%s)", s.Name, s.Description, s.Path)
		}
	}
	switch {
	case b.Len() == 0:
		return ""
	case names == nil:
		return `Give a task "skills" from this list where they would help:` + b.String()
	}
	return "These skills apply. Read a skill's file before you do what it covers:" + b.String()
}
