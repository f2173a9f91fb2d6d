// Package plans parses the plan that a model writes.
package plans

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"pimux/teams"
	"pimux/teams/format"
	"pimux/teams/internal/limit"
	"pimux/teams/internal/markdown"
	"pimux/teams/internal/textutil"
)

// ErrNoPlan says that a text holds no plan in any form.
var ErrNoPlan = errors.New("there is no plan here: call team_plan with the tasks")

// A draft is a task as a planner wrote it. Its dependencies may be titles or numbers.
type draft struct {
	teams.Step
	title, number string
}

// ParsePlan reads the plans that prompts written for pi-crew and pi-messenger produce: JSON between
// ADAPTIVE_PLAN_JSON markers or in a code fence, or "### Task N" sections. It repairs nothing, since
// a repair could drop work. The steps still need CheckSteps.
func ParsePlan(text string) ([]teams.Step, error) {
	if len(text) > limit.FileSize {
		return nil, fmt.Errorf("the plan is larger than the limit of %d KiB", limit.FileSize>>10)
	}
	lines, fences, _ := markdown.Scan(text, 0)
	var drafts []draft
	var err error
	switch blocks := planBlocks(text, fences); {
	case len(blocks) > 1:
		return nil, fmt.Errorf("there are %d different plans here; give exactly one", len(blocks))
	case len(blocks) == 1:
		drafts, err = jsonDrafts(blocks[0])
	case strings.HasPrefix(strings.TrimSpace(text), "template:"):
		return nil, errors.New("there are no plan templates here: call team_plan with the tasks themselves")
	default:
		drafts = sectionDrafts(lines)
		if drafts == nil {
			return nil, ErrNoPlan
		}
	}
	if err != nil {
		return nil, err
	}
	return linkDrafts(drafts)
}

// planBlocks returns the JSON texts that are most clearly marked as the plan.
func planBlocks(text string, fences []markdown.Fence) []string {
	var marked, labelled, likely []string
	for _, part := range strings.Split(text, "ADAPTIVE_PLAN_JSON_START")[1:] {
		part, _, _ = strings.Cut(part, "ADAPTIVE_PLAN_JSON_END")
		part = strings.TrimSpace(strings.TrimPrefix(strings.Trim(part, "`~* \t\r\n"), "json"))
		if strings.IndexAny(part, "{[") == 0 { // else the marker is only talked about
			marked = append(marked, part)
		}
	}
	for _, f := range append(fences, markdown.Fence{Text: text}) {
		body := strings.TrimSpace(f.Text)
		if f.Label == "tasks-json" {
			labelled = append(labelled, body)
		} else if strings.IndexAny(body, "{[") == 0 && (strings.Contains(body, `"phases"`) || strings.Contains(body, `"tasks"`) && !gjson.Get(body, "tasks").IsObject() ||
			gjson.Get(body, "0.task").Exists() || gjson.Get(body, "0.title").Exists() && gjson.Get(body, "0.description").Exists()) {
			likely = append(likely, body)
		}
	}
	if len(marked)+len(labelled) > 0 {
		return textutil.Unique(append(marked, labelled...))
	}
	return textutil.Unique(likely)
}

func jsonDrafts(text string) ([]draft, error) {
	if err := format.DecodeJSON("the plan", []byte(text), new(json.RawMessage), false); err != nil {
		return nil, err
	}
	root := gjson.Parse(text)
	phases := []gjson.Result{root}
	if listed := root.Get("phases"); listed.Exists() && root.Get("tasks").Exists() {
		return nil, errors.New(`the plan has both "phases" and "tasks"; put every task in a phase`)
	} else if listed.Exists() {
		phases = listed.Array()
	}
	var drafts []draft
	var problems []error
	var earlier []string
	for p, phase := range phases {
		if !phase.IsArray() {
			phase = phase.Get("tasks")
		}
		if !phase.IsArray() {
			problems = append(problems, fmt.Errorf(`phase %d has no list "tasks"`, p+1))
			continue
		}
		var these []string
		for _, task := range phase.Array() {
			if len(drafts) == teams.MaxSteps || len(drafts)*len(earlier) > 100*teams.MaxSteps {
				return nil, errors.New("the plan has too many tasks; give fewer and larger ones")
			}
			d, err := jsonDraft(task)
			d.number = fmt.Sprint(len(drafts) + 1)
			if err != nil {
				problems = append(problems, fmt.Errorf("task %s: %w", d.number, err))
			}
			d.DependsOn = append(slices.Clone(earlier), d.DependsOn...)
			drafts = append(drafts, d)
			these = append(these, cmp.Or(d.ID, "task-"+d.number))
		}
		if these != nil {
			earlier = these
		}
	}
	return drafts, errors.Join(problems...)
}

// jsonDraft reads one task. What has no meaning to pimux, such as acceptance criteria, joins its text.
func jsonDraft(task gjson.Result) (d draft, err error) {
	if !task.IsObject() {
		return d, errors.New(`it must be an object such as {"role": "executor", "task": "..."}`)
	}
	var texts, more []string
	for key, value := range task.ForEach {
		var items []string
		for _, item := range value.Array() {
			items = append(items, strings.TrimSpace(item.String()))
		}
		switch text := strings.TrimSpace(value.String()); {
		case text == "":
		case d.set(key.Str, text, items):
		case slices.Contains([]string{"task", "description", "content", "prompt"}, textutil.FoldKey(key.Str)):
			texts = append(texts, strings.Join(items, "\n"))
		default:
			more = append(more, key.Str+": "+strings.Join(items, "; "))
		}
	}
	d.Task = textutil.Paragraphs(slices.Concat([]string{d.title}, texts, more)...)
	if d.title == "" && texts == nil {
		return d, errors.New(`it has no "task" that says what to do`)
	}
	return d, nil
}

// set takes a setting under any of the names that planners use, and reports whether it is one.
func (d *draft) set(key, text string, items []string) bool {
	switch textutil.FoldKey(key) {
	case "id":
		d.ID = text
	case "title":
		d.title = text
	case "role", "agent":
		d.Role = text
	case "model":
		d.Model = text
	case "dependson", "dependencies", "depends", "deps":
		d.DependsOn = append(d.DependsOn, items...)
	case "skills":
		d.Skills = items
	case "risklabels", "risks":
		d.Risks = items
	case "paths":
		d.Paths = items
	default:
		return false
	}
	return true
}
