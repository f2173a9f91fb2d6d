package format

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"pimux/teams"
	"pimux/teams/internal/disk"
	"pimux/teams/internal/markdown"
	"pimux/teams/internal/textutil"
)

// A WorkflowSettings is what a *.workflow.md holds beside its steps.
type WorkflowSettings struct {
	Concurrency int
	Before      map[string]teams.Program
	// settings has each step's, for the lines of messages. The key "" is the step's heading.
	settings []*Document
}

// defaultTimeoutMS is pi-crew's limit for a preStepScript.
const defaultTimeoutMS = 30_000

// VerifyNote ends the task of a step that has the setting verify.
const VerifyNote = "Check your result with the narrowest commands that would show it to be wrong, and report each with its real outcome."

func isStepKey(key string) bool {
	switch textutil.FoldKey(key) {
	case "role", "task", "dependson", "parallelgroup", "output", "reads", "verify", "model", "skills", "progress", "worktree",
		"seedpaths", "specrefs", "specstrict", "prestepscript", "prestepargs", "presteptimeout", "prestepoptional",
		"paths", "risks", "plans":
		return true
	}
	return false
}

// stepSetting reads a line as a step's setting. A line that may as well be prose, because its key has a
// capital or because it stands apart, counts only if its value is no sentence.
func stepSetting(l markdown.Line, apart bool) (key, value string, ok bool) {
	key, value, ok = strings.Cut(l.Text, ":")
	key = strings.TrimRight(key, " ")
	if !ok || l.Code || !textutil.IsKey(key) || !isStepKey(key) {
		return key, value, false
	}
	if apart || key[0] < 'a' {
		ok = strings.TrimSpace(value) != "" && !slices.ContainsFunc(strings.Split(value, ","), func(item string) bool { return len(strings.Fields(item)) > 1 })
	}
	return key, value, ok
}

// isStepRestriction tells a setting that is meant to limit the step from a line of its task.
func isStepRestriction(key, value string) bool {
	if !textutil.IsKey(key) || key == "steps" {
		return false
	}
	if key[0] < 'a' {
		return kindOfKey(key) != noRestriction && strings.EqualFold(strings.TrimSpace(value), "true")
	}
	return value != "" && looksLikeRestriction(key) || kindOfKey(key) != noRestriction
}

func parseWorkflow(d *Definition) {
	d.parseSettings(func(doc *Document) {
		d.Flow = WorkflowSettings{Concurrency: doc.count("maxConcurrency"), Before: map[string]teams.Program{}}
		lines, _, unclosed := markdown.Scan(d.Content, doc.bodyStart)
		if unclosed > 0 && slices.ContainsFunc(lines, func(l markdown.Line) bool { return l.Number > unclosed && strings.HasPrefix(l.Text, "## ") }) {
			doc.problems = append(doc.problems, textutil.ErrorAt(d.Path, unclosed, "this code fence is never closed, which hides the steps after it"))
		}
		starts := stepStarts(lines)
		if len(starts) > teams.MaxSteps {
			doc.problems = append(doc.problems, textutil.ErrorAt(d.Path, lines[starts[teams.MaxSteps]].Number, "a workflow has at most %d steps", teams.MaxSteps))
			return
		}
		for i, start := range starts {
			end := len(lines)
			if i+1 < len(starts) {
				end = starts[i+1]
			}
			d.parseStep(lines[start:end])
		}
		if len(starts) == 0 {
			doc.problems = append(doc.problems, textutil.ErrorAt(d.Path, doc.bodyStart+1, "the workflow has no steps; start each with a line such as `## explore`"))
		}
		for _, f := range teams.LinkSteps(d.Steps, nil) {
			doc.problems = append(doc.problems, d.StepError(f))
		}
		d.linkArtifacts()
	})
}

// StepError words a problem with the line of the step or setting that has it.
func (d *Definition) StepError(f teams.StepProblem) error {
	settings := d.Flow.settings[f.Step]
	return textutil.ErrorAt(d.Path, settings.Line(settings.FirstSet(f.Key, "")), "%s", f.Text)
}

// stepStarts finds the headings that start steps. Once any has settings, a heading without them is
// a step only if it looks like an id, so that a task can have sections of its own.
func stepStarts(lines []markdown.Line) []int {
	var all, likely []int
	explicit := false
	for i, l := range lines {
		level, title := l.Heading()
		if level != 2 {
			continue
		}
		all = append(all, i)
		hasSettings := false
		if next := slices.IndexFunc(lines[i+1:], func(l markdown.Line) bool { return l.Text != "" }); next >= 0 {
			_, _, hasSettings = stepSetting(lines[i+1+next], false)
		}
		if hasSettings || title != "" && title[0] >= 'a' && strings.Trim(title, "abcdefghijklmnopqrstuvwxyz0123456789-") == "" {
			likely = append(likely, i)
			explicit = explicit || hasSettings
		}
	}
	if explicit {
		return likely
	}
	return all
}

// stepSettings takes the settings from the start of a step, and returns the rest as its task.
func (d *Definition) stepSettings(lines []markdown.Line) (*Document, string) {
	s := &Document{name: d.Path, lenient: true}
	s.add(&field{line: lines[0].Number, used: true})
	var task []markdown.Line
	apart := false
	for lines = lines[1:]; len(lines) > 0; lines = lines[1:] {
		l := lines[0]
		last := s.fields[len(s.fields)-1]
		key, value, isSetting := stepSetting(l, apart)
		switch text := strings.TrimSpace(l.Text); {
		case text == "":
			apart = len(s.fields) > 1
		case isSetting:
			s.add(&field{key: key, line: l.Number, raw: value})
		case !l.Code && isStepRestriction(key, value):
			s.problems = append(s.problems, unenforced(d.Path, l.Number, key))
		case !apart && last.key != "" && strings.HasPrefix(text, "- ") && last.raw == "":
			items := []string{"", text}
			for ; len(lines) > 1 && strings.HasPrefix(strings.TrimSpace(lines[1].Text), "- "); lines = lines[1:] {
				items = append(items, strings.TrimSpace(lines[1].Text))
			}
			last.raw = strings.Join(items, "\n ")
		case !apart && textutil.IsKey(key) && key[0] >= 'a' && key != l.Text && (key == "depends" || textutil.Misspells(textutil.FoldKey(key), "dependson")):
			s.problems = append(s.problems, textutil.ErrorAt(d.Path, l.Number, "%s is not a setting, so the step would start too early; write dependsOn", key))
		case !apart && textutil.IsKey(key) && key != l.Text && !l.Code:
			task = append(task, l)
			if last.key != "" || key[0] >= 'a' {
				s.warn(l.Number, "%s is not a setting of a step, so this line is part of the task", key)
			}
		default:
			return s, markdown.JoinLines(append(task, lines...))
		}
	}
	return s, markdown.JoinLines(task)
}

func (d *Definition) parseStep(lines []markdown.Line) {
	_, title := lines[0].Heading()
	s, task := d.stepSettings(lines)
	if task == "" {
		task = cmp.Or(s.prose("task"), "{goal}")
	}
	if s.flag("verify") {
		task = textutil.Paragraphs(task, VerifyNote)
	}
	step := teams.Step{
		ID: title, Role: teams.MemberName(cmp.Or(s.word("role"), title)), Task: task, DependsOn: s.list("dependsOn"),
		Model: s.ownModel("model"), Skills: s.list("skills"), Output: s.word("output"), Reads: s.list("reads"),
		Paths: s.phrases("paths"), Risks: s.list("risks"),
		Plans: s.flag("plans") || d.Name == "implementation" && title == "assess",
	}
	if isOff(step.Output) {
		step.Output = ""
	}
	if script := s.word("preStepScript"); script != "" {
		program := teams.Program{
			Argv:      append([]string{script}, s.phrases("preStepArgs")...),
			TimeoutMS: cmp.Or(s.count("preStepTimeout"), defaultTimeoutMS),
			Optional:  s.flag("preStepOptional"),
		}
		line := s.Line("preStepScript")
		switch {
		case d.Layer == teams.Project:
			s.warn(line, "preStepScript is not run: a project's workflow cannot make pimux run a program. If you trust it, move it to %s", filepath.Join(disk.UserDir(), "workflows"))
		case !filepath.IsLocal(script):
			s.problems = append(s.problems, textutil.ErrorAt(d.Path, line, "preStepScript is %q; give a path inside the project", script))
		default:
			d.Flow.Before[teams.Slug(title)] = program
		}
	}
	d.Doc.warnings = append(d.Doc.warnings, s.allWarnings()...)
	d.Doc.problems = append(d.Doc.problems, s.problems...)
	d.Steps = append(d.Steps, step)
	d.Flow.settings = append(d.Flow.settings, s)
}

// linkArtifacts saves a step's result under pi-crew's default name if another step reads that, and
// warns of what is read but not saved.
func (d *Definition) linkArtifacts() {
	saves := map[string]*teams.Step{}
	for i := range d.Steps {
		step := &d.Steps[i]
		saves[cmp.Or(step.Output, fmt.Sprintf("%02d_%s.md", i+1, strings.ToLower(step.ID)))] = step
	}
	for i, step := range d.Steps {
		for _, name := range step.Reads {
			if writer := saves[name]; writer != nil {
				writer.Output = name
			} else {
				d.Doc.warn(d.Flow.settings[i].Line("reads"), "no step has the output %s", name)
			}
		}
	}
}
