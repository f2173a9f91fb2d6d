package format

import (
	"encoding/json"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"pimux/teams"
	"pimux/teams/internal/limit"
	"pimux/teams/internal/textutil"
)

// A ForeignSetting is a setting of pi-crew or pi-messenger, as a key of pimux's config.
type ForeignSetting struct {
	// Value is the text of the value, unless it is a List.
	Key, Value string
	List       []string
	// From is the file, the line and the key that it comes from.
	From string
	// Project says that the file is the project's, and so not to be trusted as the user's.
	Project bool
}

// A settingsFile is being translated.
type settingsFile struct {
	name, text, prefix string
	project            bool
	lineAt             func(offset int) int
	used               []string
	found              []ForeignSetting
}

func (f *settingsFile) at(path string, value gjson.Result) string {
	return fmt.Sprintf("%s:%d: %s", f.name, f.lineAt(value.Index), path)
}

func (f *settingsFile) get(path string) gjson.Result { return gjson.Get(f.text, f.prefix+path) }

// take makes the value at path that of key. convert, if not nil, words it or returns "" to leave it.
func (f *settingsFile) take(path, key string, convert func(gjson.Result) string) {
	value := f.get(path)
	s := ForeignSetting{Key: key, Value: value.String(), Project: f.project}
	if !value.Exists() || value.Type == gjson.Null {
		return
	}
	f.used = append(f.used, f.prefix+path)
	if convert != nil {
		s.Value = convert(value)
	} else if value.IsArray() {
		s.List = []string{}
		for _, item := range value.Array() {
			s.List = append(s.List, item.String())
		}
	}
	s.From = f.at(f.prefix+path, value)
	if s.Value != "" {
		f.found = append(f.found, s)
	}
}

func inUnit(unit string) func(gjson.Result) string {
	return func(v gjson.Result) string { return v.String() + unit }
}

func ifFalse(text, otherwise string) func(gjson.Result) string {
	return func(v gjson.Result) string {
		if v.Type == gjson.False {
			return text
		}
		return otherwise
	}
}

// afterTheFirst turns a number of attempts into a number of repeats.
func afterTheFirst(v gjson.Result) string {
	if v.Type != gjson.Number {
		return v.String()
	}
	return fmt.Sprint(max(0, v.Int()-1))
}

func (f *settingsFile) model(path, thinkingPath, role string) {
	f.take(path, "models."+strings.ToLower(role), func(v gjson.Result) string {
		if level := f.get(thinkingPath).Str; v.Str != "" && level != "" && !teams.NamesThinking(v.Str) {
			f.used = append(f.used, f.prefix+thinkingPath)
			return v.Str + ":" + level
		}
		return v.Str
	})
}

func (f *settingsFile) crew() {
	f.take("limits.maxConcurrentWorkers", "team.concurrency", nil)
	f.take("runtime.requirePlanApproval", "team.approve_plan", nil)
	f.take("runtime.taskTimeoutMs", "budget.task_time", inUnit("ms"))
	f.take("limits.maxRunMinutes", "budget.time", inUnit("m"))
	f.take("limits.maxRetriesPerTask", "team.retries", nil)
	f.take("reliability.autoRetry", "team.retries", ifFalse("0", ""))
	f.take("reliability.retryPolicy.maxAttempts", "team.retries", afterTheFirst)
	if f.project {
		return // pi-crew too takes the rest only from the user
	}
	f.take("autonomous.enabled", "team.delegation", ifFalse("manual", ""))
	f.take("autonomous.profile", "team.delegation", nil)
	f.take("requireCleanWorktreeLeader", "worktree.allow_dirty", ifFalse("true", "false"))
	f.take("worktree.seedPaths", "worktree.seed", nil)
	f.take("worktree.setupHook", "worktree.setup", func(v gjson.Result) string {
		if v.Str == "" {
			return ""
		}
		// pi-crew names a file, and pimux a command for the shell.
		dir, file := "./", v.Str
		if rest, ok := strings.CutPrefix(file, "~/"); ok {
			dir, file = "~/", rest
		} else if filepath.IsAbs(file) {
			dir = ""
		}
		return dir + "'" + strings.ReplaceAll(path.Clean(file), "'", `'\''`) + "'"
	})
	roles := 0
	for name := range f.get("agents.overrides").ForEach {
		roles++
		if roles > limit.Members {
			break // leftOver names the rest
		}
		at := "agents.overrides." + gjson.Escape(name.Str)
		f.model(at+".model", at+".thinking", name.Str)
		if f.get(at + ".fallbackModels").IsArray() {
			f.take(at+".fallbackModels", "team.fallback_models", nil)
		}
	}
}

func (f *settingsFile) messenger() { f.take("stuckThreshold", "team.silent_after", inUnit("s")) }

func (f *settingsFile) messengerCrew() {
	for _, role := range []string{"planner", "worker", "reviewer", "analyst"} {
		f.model("models."+role, "thinking."+role, teams.CanonicalRole(role))
	}
	f.take("concurrency.workers", "team.concurrency", nil)
	f.take("coordination", "team.talk", nil)
	f.take("review.enabled", "team.review", nil)
	f.take("review.maxIterations", "team.revisions", nil)
	f.take("planning.maxPasses", "team.plan_passes", afterTheFirst)
	f.take("work.maxAttemptsPerTask", "team.retries", afterTheFirst)
}

// leftOver names the settings under path that nothing took.
func (f *settingsFile) leftOver(path string, value gjson.Result) (names []string) {
	const maxPath = 200
	if slices.Contains(f.used, path) {
		return nil
	}
	if !value.IsObject() || len(path) > maxPath {
		return []string{f.at(path, value) + " is not taken over"}
	}
	for key, inner := range value.ForEach {
		names = append(names, f.leftOver(strings.TrimPrefix(path+"."+gjson.Escape(key.Str), "."), inner)...)
	}
	return names
}

// A SettingsKind is a kind of settings file of another tool.
type SettingsKind int

// The kinds of settings file.
const (
	CrewSettings          SettingsKind = iota // pi-crew's
	MessengerSettings                         // pi-messenger's, in a project
	MessengerUserSettings                     // the user's, which has those of its crew too
	MessengerCrewSettings                     // those of pi-messenger's crew
	PiSettings                                // Pi's own, with pi-messenger's under one key
)

// TranslateSettings reads a file of another tool, and names the settings that have no counterpart.
// A relative name is a project's file.
func TranslateSettings(kind SettingsKind, name string, data []byte) (found []ForeignSetting, skipped []string, err error) {
	if err := DecodeJSON(name, data, new(map[string]json.RawMessage), false); err != nil {
		return nil, nil, err
	}
	f := &settingsFile{name: name, text: string(data), lineAt: textutil.LineFinder(string(data)), project: !filepath.IsAbs(name)}
	top, value := "", gjson.Parse(f.text)
	switch kind {
	case CrewSettings:
		f.crew()
	case MessengerSettings:
		f.messenger()
	case MessengerUserSettings:
		f.messenger()
		f.prefix = "crew."
		f.messengerCrew()
	case MessengerCrewSettings:
		f.messengerCrew()
	case PiSettings:
		top = "messenger"
		value = value.Get(top)
		f.prefix = top + "."
		f.messenger()
	}
	if value.IsObject() {
		skipped = f.leftOver(top, value)
	}
	return f.found, skipped, nil
}
