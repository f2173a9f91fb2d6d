package e2e

import (
	"reflect"
	"strings"
	"testing"

	"pimux/cmd/internal/rig"
	"pimux/cmd/internal/scripted"
)

func wantEqual[V any](t *testing.T, what string, got, want V) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s: got %+v, want %+v", what, got, want)
	}
}

func wantWords(t *testing.T, what, text string, words ...string) {
	t.Helper()
	for _, word := range words {
		if !strings.Contains(text, word) {
			t.Errorf("%s lacks %q:\n%.3000s", what, word, text)
		}
	}
}

func wantNoWords(t *testing.T, what, text string, words ...string) {
	t.Helper()
	for _, word := range words {
		if strings.Contains(text, word) {
			t.Errorf("%s holds %q:\n%.3000s", what, word, text)
		}
	}
}

// wantTasks compares a session with a line such as "failed: a=failed b=skipped".
func wantTasks(t *testing.T, s rig.Session, want string) {
	t.Helper()
	got := s.Status + ":"
	for _, task := range s.Tasks {
		got += " " + task.ID + "=" + task.Status
	}
	if got != want {
		t.Errorf("the session is %q, want %q\n%+v", got, want, s.Tasks)
	}
}

// wantOnce checks that a transcript holds each text in one record, in this order.
func wantOnce(t *testing.T, transcript rig.Records, texts ...string) {
	t.Helper()
	for i, text := range texts {
		wantEqual(t, "records with "+text, transcript.Count(text), 1)
		for at := range transcript {
			if i > 0 && transcript[at:at+1].Count(text) > 0 && transcript[:at].Count(texts[i-1]) == 0 {
				t.Errorf("%q came before %q", text, texts[i-1])
			}
		}
	}
}

func wantRequests(t *testing.T, p *rig.Project, name string, want int) {
	t.Helper()
	wantEqual(t, "model requests of "+name, len(p.Model.Requests(name)), want)
}

// newsOf is what a request holds since the model's latest reply.
func newsOf(r scripted.Request) string {
	var texts []string
	for _, m := range r.Unanswered() {
		texts = append(texts, m.Text)
	}
	return strings.Join(texts, "\n")
}

// keepPis stops members from being retired during a test.
func keepPis(p *rig.Project) { p.Configure("[team]", `retire_after = "1h"`) }

// keepFailures leaves a failed task for the test to retry.
func keepFailures(p *rig.Project) { p.Configure("[team]", "retries = 0") }
