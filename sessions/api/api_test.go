package api

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"pimux/sessions"
	"pimux/sessions/view"
	"pimux/teams/graph"
)

func TestDurations(t *testing.T) {
	for text, want := range map[string]time.Duration{
		"30s": 30 * time.Second, "30": 0, "0.5": 0, "1h30m": 90 * time.Minute, "1.5d": 36 * time.Hour, "36500d": 36500 * 24 * time.Hour,
		"0": 0, "0s": 0, "0d": 0, "-1": 0, "-1h": 0, "NaN": 0, "Infd": 0, "1e308": 0, "1e-300": 0, "36501d": 0, "900000h": 0, "d": 0, "": 0,
	} {
		var d Duration
		if err := d.Set(text); time.Duration(d) != want || (err == nil) != (want > 0) {
			t.Errorf("%q gives %v and %v; want %v", text, d, err, want)
		}
	}
}

func TestATypedScheduleNeedsItsUnit(t *testing.T) {
	for flag, sound := range map[string]bool{"--every=3600": false, "--at=+600": false, "--every=1h": true, "--at=+10m": true, "--at=1798761600000": true} {
		if _, err := ScheduleAdd.Parse([]string{flag, "goal"}); (err == nil) != sound {
			t.Errorf("%s gives %v", flag, err)
		}
	}
}

func TestANumberInJSONIsSeconds(t *testing.T) {
	for text, want := range map[string]time.Duration{`30`: 30 * time.Second, `"0.5"`: time.Second / 2, `1e2`: 100 * time.Second, `"2d"`: 48 * time.Hour, `-1`: 0, `1e308`: 0} {
		var d Duration
		if err := json.Unmarshal([]byte(text), &d); time.Duration(d) != want || (err == nil) != (want > 0) {
			t.Errorf("%s gives %v and %v; want %v", text, d, err, want)
		}
	}
}

func TestNullLeavesAnArgumentOut(t *testing.T) {
	var args RunArgs
	err := json.Unmarshal([]byte(`{"cost": null, "tokens": null, "time": null, "args": null}`), &args)
	if err != nil || args.BudgetArgs != (BudgetArgs{}) || args.Args != "" {
		t.Errorf("got %+v and %v", args, err)
	}
}

func TestAnEnvironmentKeepsItsBytes(t *testing.T) {
	sent := Hello{Env: Environ{"A=café", "B=caf\xe9", "=AAAA"}}
	data, _ := json.Marshal(sent)
	var got Hello
	if err := json.Unmarshal(data, &got); err != nil || !slices.Equal(got.Env, sent.Env) {
		t.Errorf("got %q and %v", got.Env, err)
	}
}

func finished(tasks int, handoff string) view.Session {
	v := view.Session{ID: "abcd1234", Status: graph.Completed}
	for i := range tasks {
		v.Tasks = append(v.Tasks, view.Task{ID: fmt.Sprint("task-", i), Status: graph.Completed, Summary: "Done.", Handoff: handoff})
	}
	return v
}

func TestAnswersStayBoundedAndKeepWhatMatters(t *testing.T) {
	many := finished(10_000, strings.Repeat("é", 500))
	many.Status, many.Tasks[17].Status, many.Tasks[17].Error = graph.Failed, graph.Failed, "the tests fail"
	uneven := finished(3, "A short handoff.")
	uneven.Tasks[1].Handoff = strings.Repeat("x", sessions.MaxText)
	var explained Explanations
	for _, task := range many.Tasks {
		explained = append(explained, Explanation{Task: task.ID, Status: task.Status, Why: task.Summary})
	}
	for name, c := range map[string]struct {
		answer string
		want   []string
	}{
		"a result": {
			Result.Answer(Outcome{Session: many, Note: "A note."}),
			[]string{"9999/10000 tasks", "the tests fail", "task-9999", "A note.", "100 of the 10000", "`pimux result abcd1234`"},
		},
		"a notice":       {many.Notice(), []string{"9999/10000 tasks", "the tests fail", "team_result"}},
		"a status":       {Status.Answer(Listing{many}), []string{"the tests fail", "`pimux status abcd1234`"}},
		"a summary":      {Summary.Answer(Digest{many}), []string{"the tests fail", "`pimux summary abcd1234`"}},
		"a long handoff": {Result.Answer(Outcome{Session: uneven}), []string{"task-2: completed\nDone.\n\nHandoff: A short handoff.", strings.Repeat("x", 45<<10), "are cut"}},
		"any other text": {Explain.Answer(explained), []string{"task-0:", "task-9999:", "`pimux explain`"}},
	} {
		if len(c.answer) > view.MaxAnswer || !utf8.ValidString(c.answer) {
			t.Errorf("%s takes %d bytes, or is not UTF-8", name, len(c.answer))
		}
		for _, words := range c.want {
			if !strings.Contains(c.answer, words) {
				t.Errorf("%s lacks %.60q:\n%.400s", name, words, c.answer)
			}
		}
	}
	small := Outcome{Session: finished(3, strings.Repeat("x", 10_000))}
	if Result.Answer(small) != Describe(small) {
		t.Error("an answer that fits was changed")
	}
}
