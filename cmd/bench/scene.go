package main

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"syscall"
	"time"

	"pimux/cmd/internal/rig"
	"pimux/sessions"
	"pimux/sessions/store"
	"pimux/teams"
	"pimux/teams/graph"
)

// owner is the Pi session that owns a scene's large session.
const owner = "01900000-0000-7000-8000-000000000001"

// A scene is a project with scale times the usual input: 100 stored sessions, 3 teams, a session of
// 10 tasks and 10 messages with 100 kB of transcript, a change to 10 files, and texts of 1 kB.
type scene struct {
	r     *run
	p     *rig.Project
	scale int
	// words has what each placeholder in a command line stands for.
	words map[string][]string
}

func newScene(r *run, scale int) *scene {
	s, c := &scene{r: r, p: rig.New(r), scale: scale, words: map[string][]string{}}, newCorpus(r)
	p := s.p
	p.Configure("[team]", "concurrency = 1")
	s.set("TEXT", c.prose(1000*scale))
	s.set("NOTE", c.prose(400))
	var plan strings.Builder
	for i := range 10 * scale {
		s.words["GOALS"] = append(s.words["GOALS"], c.prose(100))
		fmt.Fprintf(&plan, "## Part %d <!-- tag: build -->\n\n%s\n\n", i, c.prose(500))
	}
	p.Write("tagged.md", plan.String())
	for i := range 3 * scale {
		p.Team(fmt.Sprint("team", i), "a", "b", "c", "d")
	}
	p.Team("pair")
	p.Member("pair", "writer", "memory: true")
	p.Member("pair", "checker", "can_request_revisions: true")
	request := map[string]any{"background": true, "assignments": []rig.Assignment{{Member: "a", Task: s.words["TEXT"][0]}}}
	p.Write("more.json", p.JSON(request))
	request["team"], request["goal"] = "team0", c.prose(1000*scale)
	p.Write("start.json", p.JSON(request))
	r.must(p.Commit("Define the teams"))

	const small, large = "5a110000", "1a59e000"
	s.store(c, small, "an earlier lead", 4)
	files := map[string]string{}
	for _, name := range []string{"state.json", "journal.ndjson"} {
		files[name] = p.Read(p.SessionFile(small, name))
	}
	for i := range 100*scale - 2 {
		id := fmt.Sprintf("%08x", i)
		r.must(os.Mkdir(p.SessionFile(id, ""), 0o700))
		for name, content := range files {
			r.must(os.WriteFile(p.SessionFile(id, name), []byte(strings.ReplaceAll(content, small, id)), 0o600))
		}
	}
	s.store(c, large, owner, 10*scale)
	c.write(p.SessionFile(large, "executor.jsonl"), p.Dir, 100_000*scale)
	p.Run("trust", "--yes").OK()
	s.set("LARGE", large)
	s.set("MOST", fmt.Sprint(90*scale))
	syscall.Sync() // or writing all this back would fall into some command's time
	return s
}

func (s *scene) set(placeholder, word string) { s.words[placeholder] = []string{word} }

// store saves, for `pimux trust` to take in, a finished session of n tasks in layers, each with a message and a handoff of 2 kB.
func (s *scene) store(c *corpus, id, owner string, n int) {
	s.r.must(os.MkdirAll(s.p.SessionFile("", ""), 0o755))
	journal, err := store.NewJournal(s.p.SessionFile(id, ""))
	s.r.must(err)
	defer journal.Close()
	state := sessions.New(sessions.Header{ID: id, Team: "parallel", Goal: c.prose(200), Owner: owner, Created: time.Now(), Rules: &sessions.Rules{AdHoc: true}})
	batch := shape{deps: func(i, _ int) []int { return []int{i - 5, i - 6} }}.batch(n)
	s.r.must(state.AddSteps(batch))
	finishAll(s.r, state, journal.Append, func(member string) graph.Report {
		_, _, err := state.Chat(member, sessions.User, c.prose(200), time.Now())
		s.r.must(err)
		return graph.Report{Summary: c.prose(200), Handoff: c.prose(2000)}
	})
	s.r.must(journal.Snapshot(state))
}

// steps returns a plan of the scene's size for team_plan.
func (s *scene) steps() (steps []teams.Step) {
	for i, goal := range s.words["GOALS"] {
		steps = append(steps, teams.Step{ID: fmt.Sprint("step-", i), Role: "executor", Task: goal})
	}
	return steps
}

// expand turns a command line into its words.
func (s *scene) expand(line string) (words []string) {
	for word := range strings.FieldsSeq(line) {
		if value, ok := s.words[word]; ok {
			words = append(words, value...)
		} else {
			words = append(words, word)
		}
	}
	return words
}

var subject = regexp.MustCompile(`^(?:Session )?([0-9a-f]{8}) `)

// heard makes ID stand for the session or the schedule that an answer is about, if it is about one.
func (s *scene) heard(answer string) {
	if match := subject.FindStringSubmatch(answer); match != nil {
		s.set("ID", match[1])
	}
}
