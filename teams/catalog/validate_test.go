package catalog

import (
	"errors"
	"os"
	"strings"
	"testing"

	"pimux/teams"
	"pimux/teams/answer"
	"pimux/teams/format"
	"pimux/teams/internal/fixture"
	"pimux/teams/internal/limit"
	"pimux/teams/internal/textutil"
	"pimux/teams/plans"
)

func TestValidateFindsEveryProblem(t *testing.T) {
	root := fixture.Project(t, fixture.Files{
		".crew/agents/reviewer.md": "---\neffort: low\n---\n", ".crew/teams/a.team.md": "---\ndefaultWorkflow: gone\n---\n- executor\n",
		".crew/teams/b.team.md": "- x: agent=ghost\n- y: agent=spook\n", ".crew/workflows/w.workflow.md": "## s\nrole: nobody\nreads: x.md\nskills: none-such\n",
		".pi/teams/f/team.json": "{\n\"assignment\": []}", ".pi/teams/f/members/m.md": "---\ncolour: red\n---\n",
	})
	report, err := Validate(root, "")
	fixture.OK(t, err)
	fixture.Equal(t, len(report.Errors), 3)
	fixture.Has(t, strings.Join(report.Errors, "\n"), `a.team.md:2: there is no workflow "gone"`, `b.team.md:1: there is no agent "ghost"`, "b.team.md:2:")
	fixture.Has(t, strings.Join(report.Warnings, "\n"), "reviewer.md:2: effort has no effect", "passed over for the built-in agent reviewer", "w.workflow.md:2: no team has the role nobody",
		"w.workflow.md:3: no step has the output x.md", `w.workflow.md:4: there is no skill "none-such"`, "team.json:2: assignment has no effect", "m.md:2: colour")
	for path, want := range map[string][2]int{".crew/teams": {2, 3}, ".crew/teams/a.team.md": {1, 1}, ".pi/teams/f/team.json": {1, 0}, ".pi/teams/f/members/m.md": {1, 0}} {
		report, err := Validate(root, path)
		fixture.OK(t, err)
		fixture.Equal(t, [2]int{report.Checked, len(report.Errors)}, want)
	}
	_, err = Validate(root, t.TempDir())
	fixture.Refused(t, err, "holds no team")
}

func TestFilesElsewhereMayReferToEachOther(t *testing.T) {
	elsewhere := fixture.Project(t, dbFiles())
	report, err := Validate(t.TempDir(), elsewhere)
	fixture.OK(t, err)
	fixture.Equal(t, [2]int{report.Checked, len(report.Errors)}, [2]int{3, 0})
}

func TestGetSaysWhatShadowsWhat(t *testing.T) {
	root := fixture.Project(t, fixture.Files{".crew/agents/writer.md": "the project's", "~/.pi/agent/agents/writer.md": "the user's"})
	r, err := Get(root, Ref{Name: "writer"})
	fixture.OK(t, err)
	fixture.Equal(t, append(r.Shadows, r.Text), []string{teams.BuiltIn, ".crew/agents/writer.md", "the user's"})
	hidden, err := Get(root, Ref{Kind: "agents", Name: "writer", Layer: teams.Project})
	fixture.OK(t, err)
	fixture.Equal(t, hidden.ShadowedBy, r.Source)
}

func TestRecommend(t *testing.T) {
	root := fixture.Project(t, dbFiles())
	for goal, want := range map[string]string{
		"Fix the crash on empty input": "fast-fix", "Refactor auth flow and add tests": "implementation", "security audit of the login": "review",
		"Investigate why builds take long": "research", "Survey the architecture of the whole codebase": "parallel-research",
		"Tune the indexes of the orders table": "db", "zzz": teams.Default,
	} {
		if got := Recommend(root, goal)[0]; got.Team != want {
			t.Errorf("%q gave %+v, want %s", goal, got, want)
		}
	}
}

// FuzzDefinitions gives any text to every reader. What one accepts must be safe to run.
func FuzzDefinitions(f *testing.F) {
	for _, seed := range []string{auditor, dbTeam, tune, fixture.PlanAdaptive, fixture.PlanTasksJSON, fixture.PlanSections, tagged, "## Verdict: SHIP", "---\n  ---\nIndented.", `{"achieved": true}`,
		`{"roles": {"scout": {"model": "m"}}}`, `{"assignments": [{"member": "m", "task": "t", "depends_on": ["m"]}]}`} {
		f.Add(seed)
	}
	root := fixture.Project(f, fixture.Files{"members/m.md": ""})
	c := newCatalog(root)
	f.Fuzz(func(t *testing.T, input string) {
		data, err := format.ReadText("input", strings.NewReader(input), limit.FileSize)
		if !errors.Is(err, format.ErrNotUTF8) { // some callers go on with that text
			fixture.OK(t, err)
		}
		text := string(data)
		runnable := func(steps []teams.Step) {
			if _, cycle := teams.Levels(steps); cycle != nil {
				t.Fatalf("a cycle was accepted: %s", fixture.Outline(steps))
			}
			for _, s := range steps {
				if s.ID == "" || strings.ContainsAny(s.ID, "/ ") || strings.HasPrefix(s.Output, "../") || strings.HasPrefix(s.Output, "/") {
					t.Fatalf("an unsafe step was accepted: %+v", s)
				}
			}
		}
		all := []*definition{folder{name: "t", files: os.DirFS(root), draft: data}.definition(teams.Project)}
		for _, f := range []format.Format{format.CrewAgent(), format.MessengerAgent(), format.FolderMember(), format.CrewTeam(), format.MessengerProfile(), format.Workflow()} {
			all = append(all, define(f, teams.Project, "x"+f.Suffix, data, nil))
		}
		for _, d := range all {
			r := c.inspect(d)
			if r.Error != "" {
				continue
			}
			runnable(r.Steps)
			fixture.Equal(t, len(d.Flow.Before), 0)
			for _, m := range r.Members {
				fixture.OK(t, teams.CheckName(teams.KindMember, m.Name))
				fixture.Equal(t, strings.HasPrefix(m.Model, "-"), false)
			}
			if d.Doc != nil {
				renamed, err := format.SetKey(d.Path, text, "name", "other")
				fixture.OK(t, err)
				fixture.Equal(t, define(d.Format, teams.Project, d.Path, []byte(renamed), nil).Name, "other")
			}
		}
		if steps, err := plans.ParsePlan(text); err == nil && len(teams.LinkSteps(steps, nil)) == 0 {
			runnable(steps)
		}
		if steps, err := format.ParseTagged("plan.md", text); err == nil && len(teams.LinkSteps(steps, nil)) == 0 {
			runnable(steps)
		}
		if verdict, err := answer.ParseReview(text); verdict == answer.Ship && (err != nil || !strings.Contains(textutil.FoldKey(strings.NewReplacer("*", "", "`", "", "✅", "").Replace(text)), "ship")) {
			t.Fatal("a review passed without the word")
		}
		if j, err := answer.ParseJudgement(text); j.Achieved && (err != nil || !strings.Contains(text, "true")) {
			t.Fatal("a goal was achieved without the word")
		}
	})
}
