package plans

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"pimux/teams"
	"pimux/teams/internal/markdown"
	"pimux/teams/internal/textutil"
)

func sectionDrafts(lines []markdown.Line) []draft {
	heading := regexp.MustCompile(`(?i)^\**task[ -]*(\d+)\**(?:\s*[:.)–—-]\s*|\s+|$)(.*)`)
	var drafts []draft
	var bodies [][]markdown.Line
	open := 0 // the level of the heading of the task being read
	for _, l := range lines {
		level, title := l.Heading()
		if m := heading.FindStringSubmatch(title); m != nil {
			drafts = append(drafts, draft{number: m[1], title: strings.Trim(m[2], "* ")})
			bodies = append(bodies, nil)
			open = level
			continue
		}
		if level > 0 && level <= open {
			open = 0
		}
		if open == 0 {
			continue
		}
		d := &drafts[len(drafts)-1]
		key, value, isPair := strings.Cut(strings.ReplaceAll(strings.TrimLeft(l.Text, "-* \t"), "**", ""), ":")
		value = strings.Trim(value, " `.")
		items := textutil.CleanList(strings.Split(value, ","))
		key = textutil.FoldKey(key)
		switch {
		case l.Code || !isPair:
		case slices.Contains([]string{"dependencies", "dependson"}, key) && value == "":
			d.DependsOn = append(d.DependsOn, bulletsAfter(lines[l.Number:])...)
		case slices.Contains([]string{"dependencies", "dependson"}, key):
			d.set(key, value, []string{value}) // a title may have commas
			continue
		case slices.Contains([]string{"role", "skills", "risklabels"}, key) && d.set(key, value, items):
			continue
		}
		bodies[len(bodies)-1] = append(bodies[len(bodies)-1], l)
	}
	for i := range drafts {
		drafts[i].Task = textutil.Paragraphs(drafts[i].title, markdown.JoinLines(bodies[i]))
	}
	return drafts
}

func bulletsAfter(lines []markdown.Line) []string {
	var items []string
	for _, l := range lines {
		text := strings.TrimSpace(l.Text)
		if !strings.HasPrefix(text, "- ") && !strings.HasPrefix(text, "* ") || strings.Contains(text, "**:") || strings.Contains(text, ":**") || strings.HasSuffix(strings.Trim(text, " `.*"), ":") {
			break
		}
		items = append(items, text[2:])
	}
	return items
}

// linkDrafts gives each task an id, and turns titles and numbers among the dependencies into ids.
// One that names nothing in the plan is left for CheckSteps, since the session may have it.
func linkDrafts(drafts []draft) ([]teams.Step, error) {
	if len(drafts) == 0 {
		return nil, errors.New("the plan has no tasks")
	}
	const ambiguous = "?"
	fold := func(name string) string { return strings.Trim(strings.ToLower(teams.Slug(name)), ".") }
	ids, titles, numbers := map[string]string{}, map[string]string{}, map[string]string{}
	for i := range drafts {
		d := &drafts[i]
		if d.ID == "" {
			d.ID, d.Numbered = "task-"+d.number, true
		}
		title := strings.ToLower(d.title)
		if titles[title] != "" {
			titles[title] = ambiguous
		}
		ids[fold(d.ID)] = d.ID
		titles[title] = cmp.Or(titles[title], d.ID)
		numbers[d.number] = d.ID
	}
	number := regexp.MustCompile(`(?i)^(?:tasks?[ -]*)?#?(\d+)(?:$|\s*[:(])`)
	separator := regexp.MustCompile(`,\s*and\s|[,;&]|\sand\s`)
	find := func(name string) string {
		id := cmp.Or(ids[fold(name)], titles[strings.ToLower(name)])
		if m := number.FindStringSubmatch(name); id == "" && m != nil && strings.Count(strings.ToLower(name), "task") < 2 {
			return numbers[m[1]]
		}
		return id
	}
	var steps []teams.Step
	for _, d := range drafts {
		var deps []string
		for _, written := range d.DependsOn {
			names := []string{written}
			if find(written) == "" {
				names = separator.Split(written, -1)
			}
			for _, name := range textutil.CleanList(names) {
				first, _, _ := strings.Cut(strings.ToLower(name), " (")
				switch id := find(name); {
				case id == ambiguous:
					return nil, fmt.Errorf("task %s depends on %q, and several tasks have that title", d.number, name)
				case id != "" || !slices.Contains([]string{"none", "n/a", "-", "—", "[]"}, first):
					deps = append(deps, cmp.Or(id, name))
				}
			}
		}
		d.DependsOn = textutil.Unique(deps)
		steps = append(steps, d.Step)
	}
	return steps, nil
}
