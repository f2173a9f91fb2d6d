package teams

import (
	"errors"
	"os"
	"strings"
	"testing"
)

func TestValidateFindsEveryProblem(t *testing.T) {
	root := project(t, files{
		".crew/agents/reviewer.md": "---\neffort: low\n---\n", ".crew/teams/a.team.md": "---\ndefaultWorkflow: gone\n---\n- executor\n",
		".crew/teams/b.team.md": "- x: agent=ghost\n- y: agent=spook\n", ".crew/workflows/w.workflow.md": "## s\nrole: nobody\nreads: x.md\nskills: none-such\n",
		".pi/teams/f/team.json": "{\n\"assignment\": []}", ".pi/teams/f/members/m.md": "---\ncolour: red\n---\n",
	})
	report, err := Validate(root, "")
	ok(t, err)
	equal(t, len(report.Errors), 3)
	has(t, strings.Join(report.Errors, "\n"), `a.team.md:2: there is no workflow "gone"`, `b.team.md:1: there is no agent "ghost"`, "b.team.md:2:")
	has(t, strings.Join(report.Warnings, "\n"), "reviewer.md:2: effort has no effect", "reviewer is shadowed by built-in", "w.workflow.md:2: no team has the role nobody",
		"w.workflow.md:3: no step has the output x.md", `w.workflow.md:4: there is no skill "none-such"`, "team.json:2: assignment has no effect", "m.md:2: colour")
	for path, want := range map[string][2]int{".crew/teams": {2, 3}, ".crew/teams/a.team.md": {1, 1}, ".pi/teams/f/team.json": {1, 0}, ".pi/teams/f/members/m.md": {1, 0}} {
		report, err := Validate(root, path)
		ok(t, err)
		equal(t, [2]int{report.Checked, len(report.Errors)}, want)
	}
	_, err = Validate(root, t.TempDir())
	refused(t, err, "holds no team")
}

func TestFilesElsewhereMayReferToEachOther(t *testing.T) {
	elsewhere := project(t, dbFiles())
	report, err := Validate(t.TempDir(), elsewhere)
	ok(t, err)
	equal(t, [2]int{report.Checked, len(report.Errors)}, [2]int{3, 0})
}

func TestGetSaysWhatShadowsWhat(t *testing.T) {
	root := project(t, files{".crew/agents/writer.md": "the project's", "~/.pi/agent/agents/writer.md": "the user's"})
	r, err := Get(root, Ref{Name: "writer"})
	ok(t, err)
	equal(t, append(r.Shadows, r.Text), []string{BuiltIn, ".crew/agents/writer.md", "the user's"})
	hidden, err := Get(root, Ref{Kind: "agents", Name: "writer", Layer: Project})
	ok(t, err)
	equal(t, hidden.ShadowedBy, r.Source)
}

func TestRecommend(t *testing.T) {
	root := project(t, dbFiles())
	for goal, want := range map[string]string{
		"Fix the crash on empty input": "fast-fix", "Refactor auth flow and add tests": "implementation", "security audit of the login": "review",
		"Investigate why builds take long": "research", "Survey the architecture of the whole codebase": "parallel-research",
		"Tune the indexes of the orders table": "db", "zzz": Default,
	} {
		if got := Recommend(root, goal)[0]; got.Team != want {
			t.Errorf("%q gave %+v, want %s", goal, got, want)
		}
	}
}

// FuzzDefinitions gives any text to every reader. What one accepts must be safe to run.
func FuzzDefinitions(f *testing.F) {
	for _, seed := range []string{auditor, dbTeam, tune, adaptive, tasksJSON, sections, tagged, "## Verdict: SHIP", "---\n  ---\nIndented.", `{"achieved": true}`,
		`{"roles": {"scout": {"model": "m"}}}`, `{"assignments": [{"member": "m", "task": "t", "depends_on": ["m"]}]}`} {
		f.Add(seed)
	}
	root := project(f, files{"members/m.md": ""})
	c := newCatalog(root)
	f.Fuzz(func(t *testing.T, input string) {
		data, err := ReadText("input", strings.NewReader(input), maxFile)
		if !errors.Is(err, errNotUTF8) { // some callers go on with that text
			ok(t, err)
		}
		text := string(data)
		runnable := func(steps []Step) {
			if _, cycle := levels(steps); cycle != nil {
				t.Fatalf("a cycle was accepted: %s", outline(steps))
			}
			for _, s := range steps {
				if s.ID == "" || strings.ContainsAny(s.ID, "/ ") || strings.HasPrefix(s.Output, "../") || strings.HasPrefix(s.Output, "/") {
					t.Fatalf("an unsafe step was accepted: %+v", s)
				}
			}
		}
		all := []*definition{folder{name: "t", files: os.DirFS(root), draft: data}.definition(Project)}
		for _, format := range []format{agentFormat(), messengerFormat(), memberFormat(), teamFormat(), profileFormat(), workflowFormat()} {
			all = append(all, format.define(Project, "x"+format.suffix, data, nil))
		}
		for _, d := range all {
			r := c.inspect(d)
			if r.Error != "" {
				continue
			}
			runnable(r.Steps)
			equal(t, len(d.flow.before), 0)
			for _, m := range r.Members {
				ok(t, CheckName(KindMember, m.Name))
				equal(t, strings.HasPrefix(m.Model, "-"), false)
			}
			if d.doc != nil {
				renamed, err := setKey(d.file, text, "name", "other")
				ok(t, err)
				equal(t, d.format.define(Project, d.file, []byte(renamed), nil).Name, "other")
			}
		}
		if steps, err := ParsePlan(text); err == nil && len(linkSteps(steps, nil)) == 0 {
			runnable(steps)
		}
		if steps, err := ParseTagged("plan.md", text); err == nil && len(linkSteps(steps, nil)) == 0 {
			runnable(steps)
		}
		if verdict, err := ParseReview(text); verdict == Ship && (err != nil || !strings.Contains(foldKey(strings.NewReplacer("*", "", "`", "", "✅", "").Replace(text)), "ship")) {
			t.Fatal("a review passed without the word")
		}
		if j, err := ParseJudgement(text); j.Achieved && (err != nil || !strings.Contains(text, "true")) {
			t.Fatal("a goal was achieved without the word")
		}
	})
}
