package main

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"pimux/cmd/internal/rig"
	"pimux/cmd/internal/scripted"
	"pimux/sessions/api"
)

// A timer fills one column of a sheet.
type timer struct {
	*scene
	sheet  sheet
	column int
	// The lead is in one long run, whose replies come through calls.
	calls   chan scripted.Reply
	answers chan string
	called  []*timing
}

// repeat takes three samples of what is quick, where noise matters most, and one of anything else.
func repeat(sample func() time.Duration) {
	if sample() < 100*time.Millisecond {
		sample()
		sample()
	}
}

// shell times a command line through the CLI.
func (t *timer) shell(label, line string) time.Duration {
	t.set("PANE", strings.Join(t.words["ID"], "")+"/executor")
	words := t.expand(line)
	start := time.Now()
	result := t.p.Run(words...)
	took, row := time.Since(start), t.sheet.row(label, commandOf(words))
	row.shell[t.column] = append(row.shell[t.column], took)
	if result.Code != 0 {
		t.r.Fatalf("%s: exit %d: %.300s %.300s", line, result.Code, result.Stderr, result.Stdout)
	}
	t.heard(result.Stdout)
	return took
}

func commandOf(words []string) (found *api.Command) {
	for _, c := range api.Commands() {
		if name := strings.Fields(c.Name); len(name) <= len(words) && slices.Equal(name, words[:len(name)]) && (found == nil || len(name) > 1) {
			found = c
		}
	}
	return found
}

func (t *timer) startLead() {
	t.calls, t.answers = make(chan scripted.Reply), make(chan string, 1)
	t.r.Cleanup(func() { close(t.calls) })
	t.p.Model.On(scripted.Lead, func(r scripted.Request) scripted.Reply {
		t.answers <- r.Unanswered()[0].Text
		return <-t.calls
	})
	t.shell("open LARGE", "open LARGE")
	t.p.WaitIdle(api.LeadPane)
	t.p.Pane(api.LeadPane).Submit("Use your tools.")
	t.await()
}

func (t *timer) await() (answer string) {
	select {
	case answer = <-t.answers:
	case <-time.After(rig.Patience):
		t.r.Fatalf("the lead is silent")
	}
	return answer
}

// tool has the lead call the tool for a command line, and reports whether there is one that needs no person.
func (t *timer) tool(line string) bool {
	words := t.expand(line)
	c := commandOf(words)
	if !slices.Contains(api.LeadCommands(), c) || c == api.ScheduleAdd.Command {
		return false
	}
	for i, word := range words {
		if strings.HasSuffix(word, ".json") {
			words[i] = t.p.Path(word)
		}
	}
	args, err := c.Parse(words[len(strings.Fields(c.Name)):])
	t.r.must(err)
	name, text := c.Tool, t.p.JSON(args)
	if c.Action() != "" {
		name, text = api.TeamTool, strings.Replace(fmt.Sprintf(`{"action":%q,%s`, c.Action(), text[1:]), `",}`, `"}`, 1)
	}
	t.called = append(t.called, t.sheet.row(line, c))
	t.calls <- scripted.Call(name, json.RawMessage(text))
	t.heard(t.await())
	return true
}

// record takes each tool call's time and answer from a transcript: Pi stamps the reply that makes
// the call and the call's result.
func (t *timer) record(transcript rig.Records, rowOf func(nth int, tool string) *timing) {
	var replied time.Time
	nth := 0
	for _, entry := range transcript {
		switch m := entry.Get("message"); m.Get("role").Str {
		case "assistant":
			replied = entry.Get("timestamp").Time()
		case "toolResult":
			answer := m.Get("content.0.text").Str
			if m.Get("isError").Bool() {
				t.r.Fatalf("%s failed: %.300s", m.Get("toolName"), answer)
			}
			if row := rowOf(nth, m.Get("toolName").Str); row != nil {
				row.tool[t.column], row.answer = append(row.tool[t.column], entry.Get("timestamp").Time().Sub(replied)), max(row.answer, len(answer))
			}
			nth++
		}
	}
}
