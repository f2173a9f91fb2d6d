package format

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"pimux/teams"
	"pimux/teams/internal/markdown"
	"pimux/teams/internal/textutil"
)

// rolesOfTag names the roles that work on a section, in turn. Any other tag is a role itself.
func rolesOfTag(tag string) []string {
	switch tag {
	case "design":
		return []string{"planner", "critic"}
	case "impl":
		return []string{"executor", "reviewer"}
	case "security":
		return []string{"security-reviewer", "reviewer"}
	case "build":
		return []string{"executor"}
	case "test":
		return []string{"test-engineer", "verifier"}
	case "review":
		return []string{"reviewer"}
	}
	return []string{tag}
}

// ParseTagged reads a plan document, which errors call name. A section with a comment such as
// <!-- tag: impl --> becomes a step for each role of the tag, and the sections run in order. The
// steps still need CheckSteps.
func ParseTagged(name, text string) ([]teams.Step, error) {
	type section struct {
		tag, title  string
		level, line int
		body        []markdown.Line
	}
	comment := regexp.MustCompile(`(?i)<!--\s*tag\s*:\s*(.*?)\s*-->`)
	var sections []*section
	var open *section
	var last section
	lines, _, _ := markdown.Scan(text, 0)
	for _, l := range lines {
		tag := comment.FindStringSubmatch(l.Text)
		if l.Code || tag != nil && strings.Contains(l.Text, "`"+tag[0]) {
			tag = nil
		} else if tag != nil {
			l.Text = strings.TrimRight(strings.Replace(l.Text, tag[0], "", 1), " ")
		}
		level, title := l.Heading()
		if level > 0 {
			last.level, last.title = level, title
			if open != nil && (level <= open.level || open.level == 0) {
				open = nil
			}
		}
		if tag != nil {
			open = &section{tag: strings.ToLower(tag[1]), title: last.title, level: last.level, line: l.Number}
			sections = append(sections, open)
		}
		if open != nil && (tag == nil || level == 0) {
			open.body = append(open.body, l)
		}
	}
	if sections == nil {
		return nil, fmt.Errorf("%s has no tagged section: put a line such as <!-- tag: impl --> under a heading (design, impl, test, build, security, review, or a role)", name)
	}
	var steps []teams.Step
	var problems []error
	var previous []string
	for n, s := range sections {
		for len(s.body) > 0 { // a heading at the end belongs to the next section
			end := s.body[len(s.body)-1]
			if level, _ := end.Heading(); level == 0 && end.Text != "" {
				break
			}
			s.body = s.body[:len(s.body)-1]
		}
		task := textutil.Paragraphs(s.title, markdown.JoinLines(s.body))
		if !textutil.IsKey(s.tag) {
			problems = append(problems, textutil.ErrorAt(name, s.line, "the tag is %q; give one word", s.tag))
		} else if task == "" {
			problems = append(problems, textutil.ErrorAt(name, s.line, "nothing follows this tag; say what is to be done"))
		}
		for i, role := range rolesOfTag(s.tag) {
			step := teams.Step{ID: fmt.Sprintf("step-%02d-%s", n+1, s.tag), Role: role, Task: textutil.Paragraphs(task, fmt.Sprintf("(This is the section at line %d of %s.)", s.line, name)), DependsOn: previous}
			if i > 0 {
				step.ID = step.ID + "-" + role
				step.Task = fmt.Sprintf("Check the work of %s, whose task was:\n\n%s", previous[0], step.Task)
			} else {
				previous = nil
			}
			steps = append(steps, step)
			previous = append(previous[:len(previous):len(previous)], step.ID)
		}
	}
	if err := errors.Join(problems...); err != nil {
		return nil, err
	}
	return steps, nil
}
