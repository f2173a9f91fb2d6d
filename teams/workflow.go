package teams

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
)

// A workflow is what a *.workflow.md holds beside its steps.
type workflow struct {
	concurrency int
	before      map[string]Program
	// settings has each step's, for the lines of messages. The key "" is the step's heading.
	settings []*document
}

// defaultTimeoutMS is pi-crew's limit for a preStepScript.
const defaultTimeoutMS = 30_000

const verifyNote = "Check your result with the narrowest commands that would show it to be wrong, and report each with its real outcome."

func isStepKey(key string) bool {
	switch foldKey(key) {
	case "role", "task", "dependson", "parallelgroup", "output", "reads", "verify", "model", "skills", "progress", "worktree",
		"seedpaths", "specrefs", "specstrict", "prestepscript", "prestepargs", "presteptimeout", "prestepoptional",
		"paths", "risks", "plans":
		return true
	}
	return false
}

// setting reads a line as a step's setting. A line that may as well be prose, because its key has a
// capital or because it stands apart, counts only if its value is no sentence.
func (l line) setting(apart bool) (key, value string, ok bool) {
	key, value, ok = strings.Cut(l.text, ":")
	key = strings.TrimRight(key, " ")
	if !ok || l.code || !isKey(key) || !isStepKey(key) {
		return key, value, false
	}
	if apart || key[0] < 'a' {
		ok = strings.TrimSpace(value) != "" && !slices.ContainsFunc(strings.Split(value, ","), func(item string) bool { return len(strings.Fields(item)) > 1 })
	}
	return key, value, ok
}

func parseWorkflow(d *definition) {
	d.parseSettings(func(doc *document) {
		d.flow = workflow{concurrency: doc.count("maxConcurrency"), before: map[string]Program{}}
		lines, _, unclosed := scan(d.text, doc.bodyStart)
		if unclosed > 0 && slices.ContainsFunc(lines, func(l line) bool { return l.number > unclosed && strings.HasPrefix(l.text, "## ") }) {
			doc.problems = append(doc.problems, problem(d.file, unclosed, "this code fence is never closed, which hides the steps after it"))
		}
		starts := stepStarts(lines)
		if len(starts) > MaxSteps {
			doc.problems = append(doc.problems, problem(d.file, lines[starts[MaxSteps]].number, "a workflow has at most %d steps", MaxSteps))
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
			doc.problems = append(doc.problems, problem(d.file, doc.bodyStart+1, "the workflow has no steps; start each with a line such as `## explore`"))
		}
		for _, f := range linkSteps(d.Steps, nil) {
			doc.problems = append(doc.problems, d.stepProblem(f))
		}
		d.linkArtifacts()
	})
}

func (d *definition) stepProblem(f fault) error {
	settings := d.flow.settings[f.step]
	return problem(d.file, settings.line(settings.either(f.key, "")), "%s", f.text)
}

// stepStarts finds the headings that start steps. Once any has settings, a heading without them is
// a step only if it looks like an id, so that a task can have sections of its own.
func stepStarts(lines []line) []int {
	var all, likely []int
	explicit := false
	for i, l := range lines {
		level, title := l.heading()
		if level != 2 {
			continue
		}
		all = append(all, i)
		hasSettings := false
		if next := slices.IndexFunc(lines[i+1:], func(l line) bool { return l.text != "" }); next >= 0 {
			_, _, hasSettings = lines[i+1+next].setting(false)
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
func (d *definition) stepSettings(lines []line) (*document, string) {
	s := &document{name: d.file, lenient: true}
	s.add(&field{line: lines[0].number, used: true})
	var task []line
	apart := false
	for lines = lines[1:]; len(lines) > 0; lines = lines[1:] {
		l := lines[0]
		last := s.fields[len(s.fields)-1]
		key, value, isSetting := l.setting(apart)
		switch text := strings.TrimSpace(l.text); {
		case text == "":
			apart = len(s.fields) > 1
		case isSetting:
			s.add(&field{key: key, line: l.number, raw: value})
		case !apart && last.key != "" && strings.HasPrefix(text, "- ") && last.raw == "":
			items := []string{"", text}
			for ; len(lines) > 1 && strings.HasPrefix(strings.TrimSpace(lines[1].text), "- "); lines = lines[1:] {
				items = append(items, strings.TrimSpace(lines[1].text))
			}
			last.raw = strings.Join(items, "\n ")
		case !apart && isKey(key) && key[0] >= 'a' && key != l.text && (key == "depends" || misspells(foldKey(key), "dependson")):
			s.problems = append(s.problems, problem(d.file, l.number, "%s is not a setting, so the step would start too early; write dependsOn", key))
		case !apart && isKey(key) && key != l.text && !l.code:
			task = append(task, l)
			if last.key != "" || key[0] >= 'a' {
				s.warn(l.number, "%s is not a setting of a step, so this line is part of the task", key)
			}
		default:
			return s, joinLines(append(task, lines...))
		}
	}
	return s, joinLines(task)
}

func (d *definition) parseStep(lines []line) {
	_, title := lines[0].heading()
	s, task := d.stepSettings(lines)
	if task == "" {
		task = cmp.Or(s.prose("task"), "{goal}")
	}
	if s.flag("verify") {
		task = paragraphs(task, verifyNote)
	}
	step := Step{
		ID: title, Role: memberName(cmp.Or(s.word("role"), title)), Task: task, DependsOn: s.list("dependsOn"),
		Model: s.model("model"), Skills: s.list("skills"), Output: s.word("output"), Reads: s.list("reads"),
		Paths: s.phrases("paths"), Risks: s.list("risks"),
		Plans: s.flag("plans") || d.Name == "implementation" && title == "assess",
	}
	if isOff(step.Output) {
		step.Output = ""
	}
	if script := s.word("preStepScript"); script != "" {
		program := Program{append([]string{script}, s.phrases("preStepArgs")...), cmp.Or(s.count("preStepTimeout"), defaultTimeoutMS), s.flag("preStepOptional")}
		switch line := s.line("preStepScript"); {
		case d.Layer == Project:
			s.warn(line, "preStepScript is not run: a project's workflow cannot make pimux run a program. If you trust it, move it to %s", filepath.Join(userDir(), "workflows"))
		case !filepath.IsLocal(script):
			s.problems = append(s.problems, problem(d.file, line, "preStepScript is %q; give a path inside the project", script))
		default:
			d.flow.before[slug(title)] = program
		}
	}
	d.doc.warnings = append(d.doc.warnings, s.unused()...)
	d.doc.problems = append(d.doc.problems, s.problems...)
	d.Steps = append(d.Steps, step)
	d.flow.settings = append(d.flow.settings, s)
}

// linkArtifacts saves a step's result under pi-crew's default name if another step reads that, and
// warns of what is read but not saved.
func (d *definition) linkArtifacts() {
	saves := map[string]*Step{}
	for i := range d.Steps {
		step := &d.Steps[i]
		saves[cmp.Or(step.Output, fmt.Sprintf("%02d_%s.md", i+1, strings.ToLower(step.ID)))] = step
	}
	for i, step := range d.Steps {
		for _, name := range step.Reads {
			if writer := saves[name]; writer != nil {
				writer.Output = name
			} else {
				d.doc.warn(d.flow.settings[i].line("reads"), "no step has the output %s", name)
			}
		}
	}
}
