// Package script answers the calls of a session's script, a dynamic workflow that runs under Node.
package script

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"time"

	"pimux/sessions"
	"pimux/sessions/agent"
	"pimux/sessions/api"
	"pimux/sessions/job"
	"pimux/sessions/server"
	"pimux/teams/catalog"
)

// calls has the handlers that wait.
type calls struct{ loop *server.Loop }

// Route gives a script's calls their handlers.
func Route(r *server.Routes, loop *server.Loop) {
	c := calls{loop}
	r.Plain(api.ScriptLoad, c.load)
	r.Transact(api.ScriptNote, running(note))
	r.Transact(api.ScriptMail, running(mail))
	r.Transact(api.ScriptEnd, running(end))
	r.Handle(api.ScriptAgent, c.agent)
	r.Plain(api.ScriptReplies, c.replies)
}

// caller returns the script that makes a call.
func caller(tx *server.Tx, call api.ScriptCall) (*agent.Script, error) {
	if a, err := tx.Launched(call.Token); err == nil && a.Script() != nil && a.Script().OnTask() {
		return a.Script(), nil
	}
	return nil, errors.New("the script has been stopped")
}

func running[R any](run func(*server.Tx, *agent.Script, api.ScriptCall) (R, error)) func(*server.Tx, server.Caller, api.ScriptCall) (R, error) {
	return func(tx *server.Tx, _ server.Caller, call api.ScriptCall) (none R, _ error) {
		sc, err := caller(tx, call)
		if err != nil {
			return none, err
		}
		return run(tx, sc, call)
	}
}

// TrustedCode returns the files that a project's script may load, as they were when they were checked.
func TrustedCode(root string, script *sessions.Script, settings server.Settings) (map[string]string, error) {
	if !script.Project {
		return nil, nil
	}
	all, err := catalog.ProjectScripts(root)
	trusted := map[string]string{}
	for path, content := range all {
		if settings.Trusted(path, content) {
			trusted[path] = string(content)
		}
	}
	if _, ok := trusted[script.Path]; err == nil && !ok {
		err = job.Untrusted(script.Path)
	}
	return trusted, err
}

// load is a script's first call. Node runs none of the project's code before the answer.
func (c calls) load(_ context.Context, call api.ScriptCall) (api.ScriptSetup, error) {
	var script *sessions.Script
	var settings server.Settings
	setup, err := c.loop.Get(func(tx *server.Tx) (api.ScriptSetup, error) {
		sc, err := caller(tx, call)
		if err != nil {
			return api.ScriptSetup{}, err
		}
		sess := sc.Session
		script, settings = sess.Rules.Script, tx.Settings()
		return api.ScriptSetup{
			Path: script.Path, Dir: tx.Project().Root, RunID: sess.ID, Goal: sess.Goal, Args: json.RawMessage(script.Args), Tokens: sess.Rules.Budget.Tokens,
		}, nil
	})
	if err != nil {
		return setup, err
	}
	setup.Packages = settings.TrustedPackages(setup.Dir)
	if setup.Trusted, err = TrustedCode(setup.Dir, script, settings); err == nil {
		_, err = os.Stat(script.Path)
	}
	if err != nil {
		c.loop.Post(func(tx *server.Tx) {
			if sc, stopped := caller(tx, call); stopped == nil {
				sc.Session.EndScript("", err.Error(), tx.Now)
			}
		})
	}
	return setup, err
}

func note(tx *server.Tx, sc *agent.Script, call api.ScriptCall) (api.None, error) {
	kind := sessions.EventLog
	if call.Phase {
		kind, sc.Activity = sessions.EventPhase, sessions.Clip(sessions.OneLine(call.Text), 200)
	}
	tx.Note(sc.Agent, kind, call.Text)
	return api.None{}, nil
}

func mail(tx *server.Tx, sc *agent.Script, call api.ScriptCall) (string, error) {
	return sc.Session.Mail(call.Nth, call.To, call.Text, tx.Now)
}

func end(tx *server.Tx, sc *agent.Script, call api.ScriptCall) (api.None, error) {
	sc.Session.EndScript(call.Text, call.Error, tx.Now)
	return api.None{}, nil
}

func (c calls) replies(ctx context.Context, call api.ScriptCall) ([]api.ScriptReply, error) {
	waiting, cancel := context.WithTimeout(ctx, time.Duration(call.Millis)*time.Millisecond)
	defer cancel()
	var replies []api.ScriptReply
	err := c.loop.Await(waiting, func(tx *server.Tx) (bool, error) {
		sc, err := caller(tx, call)
		if err != nil {
			return false, err
		}
		found := sc.Session.Replies(call.IDs)
		replies = []api.ScriptReply{}
		for _, id := range call.IDs {
			if m, ok := found[id]; ok {
				replies = append(replies, api.ScriptReply{ID: m.ID, ReplyTo: id, From: m.From, Body: m.Text})
			}
		}
		return len(replies) == len(call.IDs), nil
	})
	if errors.Is(err, context.DeadlineExceeded) {
		err = nil
	}
	return replies, err
}
