package config

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

func TestWhatNeedsTrust(t *testing.T) {
	root := newHome(t)
	write(t, UserFile(), "team = { approve_plan = true, risk_labels = ['auth'] }\nbudget.time = '1h'")
	for line, needs := range map[string]bool{
		`pi = "./pi"`: true, `worktree.setup = "make"`: true, `team.verify = ["make test"]`: true,
		`worktree.allow_dirty = true`: true, `worktree.seed = [".env"]`: false,
		`budget.cost = 21.5`: true, `budget.cost = 0.0`: true, `budget.cost = 0.5`: false,
		`budget.time = "0s"`: true, `budget.tokens = 5000000`: false,
		`team.approve_plan = false`: true, `team.review = true`: false,
		`team.risk_labels = []`: true, `team.risk_labels = ["ui", "auth"]`: false,
		`team.talk = "chatty"`: true, `team.talk = "none"`: false, `team.delegation = "aggressive"`: true,
		`team.retries = 3`: true, `models.reviewer = "a/b"`: false,
	} {
		key, want, _ := strings.Cut(line, " = ")
		applied := func() bool {
			c, problems := Load(root)
			got, _ := c.Get(key)
			if (Literal(got) == want) == (len(problems) > 0) {
				t.Errorf("%s gave %v, with the problems %v", line, got, problems)
			}
			return len(problems) == 0
		}
		write(t, projectFile(root), line)
		r, err := Requested(root)
		if err != nil || applied() == needs || slices.Equal(r.Settings, []string{line}) != needs {
			t.Errorf("%s asks trust for %q, %v", line, r.Settings, err)
		}
		if err := Trust().Grant(r.File, r.Content); err != nil || !applied() {
			t.Errorf("%s is ignored when trusted, %v", line, err)
		}
		write(t, projectFile(root), line+" # changed")
		if applied() == needs {
			t.Errorf("%s keeps its trust after a change", line)
		}
	}
}

func TestListsNumbersAndModels(t *testing.T) {
	root := newHome(t)
	write(t, UserFile(), `models = "x"
budget = { cost = nan, task_cost = -1, tokens = 1_000_000, time = 0 }
worktree.seed = ["../out"]
team.verify = "[ -f x ]"
team.fallback_models = [1]
`)
	c, problems := Load(root)
	wantProblems(t, problems, ":1: models is a table", ":2: budget.cost must be from", ":2: budget.task_cost must be from",
		":3: worktree.seed must name paths inside", ":5: team.fallback_models must be a list")
	if got := fmt.Sprintf("%v %v %q", c.Budget.Cost, c.Budget.Tokens, c.Team.Verify); got != `20 1000000 ["[ -f x ]"]` {
		t.Error(got)
	}
	write(t, UserFile(), "")
	for key, value := range map[string]string{"models.Planner": "a/b", "models.v1.2": "c", "worktree.seed": `["a", "b"]`, "team.verify": "make", "budget.cost": "2.5"} {
		if err := Set(key, value); err != nil {
			t.Error(err)
		}
	}
	c, problems = Load(root)
	if got := fmt.Sprint(c.Models, c.Worktree.Seed, c.Team.Verify, c.Budget.Cost, problems); got != "map[planner:a/b v1.2:c] [a b] [make] 2.5 []" {
		t.Error(got)
	}
}

func TestTheUnattendedLimitFollowsTheCostAndAProjectCannotLiftIt(t *testing.T) {
	root := newHome(t)
	for _, c := range []struct {
		user, project string
		want          float64
	}{
		{"", "", 50},
		{"cost = 80", "", 80},
		{"cost = 0", "", 0},
		{"unattended = 5\ncost = 80", "", 5},
		{"cost = 0\nunattended = 5", "", 5},
		{"unattended = 0", "cost = 1", 0},
		{"", "unattended = 5", 5},
		{"cost = 0", "unattended = 500", 500},
		{"", "unattended = 51", 50},
		{"", "unattended = 0", 50},
		{"", "cost = 0", 50},
		{"", "cost = 900", 50},
		{"unattended = 5", "cost = 10", 5},
	} {
		write(t, UserFile(), "[budget]\n"+c.user)
		write(t, projectFile(root), "[budget]\n"+c.project)
		if got, _ := Load(root); got.Budget.Unattended != c.want {
			t.Errorf("the user's %q and the project's %q give %v, want %v", c.user, c.project, got.Budget.Unattended, c.want)
		}
	}
}
