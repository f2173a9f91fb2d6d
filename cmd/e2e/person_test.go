package e2e

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"pimux/cmd/internal/rig"
	"pimux/cmd/internal/scripted"
	"pimux/sessions/api"
)

// A person talks to a lead whose model calls whatever tool it is told to.
type person struct {
	*rig.Pane
	t *testing.T
	p *rig.Project
}

func obey(r scripted.Request) scripted.Reply {
	for _, m := range r.Unanswered() {
		if order, ok := strings.CutPrefix(m.Text, "call "); ok && m.Role == "user" {
			tool, args, _ := strings.Cut(order, " ")
			return scripted.Call(tool, json.RawMessage(args))
		}
	}
	return scripted.Say("Understood.")
}

func meetLead(t *testing.T, p *rig.Project, piArgs ...string) person {
	t.Helper()
	p.Model.On(scripted.Lead, obey)
	me := person{p.Lead(piArgs...), t, p}
	p.WaitIdle(api.LeadPane)
	return me
}

func (me person) lead() api.Pane { return me.p.Fleet().Panes[0] }

func (me person) transcript() rig.Records { return me.p.Records(me.lead().Transcript) }

// order has the lead call a tool, and returns the function that waits for the tool's result.
func (me person) order(tool string, args any) (result func() string) {
	me.t.Helper()
	n := len(me.p.Model.Requests(scripted.Lead))
	me.Submit("call " + tool + " " + me.p.JSON(args))
	return func() (text string) {
		me.t.Helper()
		me.p.WaitFor("the result of "+tool, func() bool {
			for _, r := range me.p.Model.Requests(scripted.Lead)[n:] {
				if i := slices.IndexFunc(r.Unanswered(), func(m scripted.Message) bool { return m.Tool == tool }); i >= 0 && !r.Ended.IsZero() {
					text = r.Unanswered()[i].Text
					return true
				}
			}
			return false
		})
		me.p.WaitIdle(api.LeadPane)
		return text
	}
}

func (me person) call(tool string, args any) string {
	me.t.Helper()
	return me.order(tool, args)()
}

// say submits a prompt, and returns the request that holds it once the lead has answered.
func (me person) say(text string) (request scripted.Request) {
	me.t.Helper()
	me.Submit(text)
	me.p.WaitFor("the lead's answer", func() bool {
		all := me.p.Model.Requests(scripted.Lead)
		i := slices.IndexFunc(all, func(r scripted.Request) bool { return r.Count(text) > 0 && !r.Ended.IsZero() })
		if i >= 0 {
			request = all[i]
		}
		return i >= 0
	})
	me.p.WaitIdle(api.LeadPane)
	return request
}

// start has the lead start the team "t" in the background, and returns the session's id.
func (me person) start(assignments ...rig.Assignment) string {
	me.t.Helper()
	me.call("team_start", rig.StartArgs("t", assignments...))
	return me.latest()
}

func (me person) latest() string { return me.p.Run("sessions", "--json").Get("0.id").Str }

// leave runs what switches the lead to another Pi session, and waits until it has.
func (me person) leave(how func()) {
	me.t.Helper()
	before := me.lead().Owner
	how()
	me.p.WaitFor("another Pi session", func() bool { return me.lead().Owner != before })
	me.p.WaitIdle(api.LeadPane)
}

// waitHeard waits until the lead's transcript holds text, and the lead is idle.
func (me person) waitHeard(text string) {
	me.t.Helper()
	me.p.WaitFor("the lead to hear "+text, func() bool { return me.transcript().Count(text) > 0 })
	me.p.WaitIdle(api.LeadPane)
}
