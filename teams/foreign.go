package teams

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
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
		if level := f.get(thinkingPath).Str; v.Str != "" && level != "" && !NamesThinking(v.Str) {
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
		if roles > maxMembers {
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
		f.model("models."+role, "thinking."+role, canonical(role))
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

// ForeignSettings translates the settings of pi-crew and pi-messenger, strongest first, and names
// those that have no counterpart. With an error it still returns those of the other files.
func ForeignSettings(root string) (settings []ForeignSetting, skipped []string, err error) {
	c := newCatalog(root)
	pi := filepath.Join(home(), ".pi/agent")
	crewKeys := map[string]bool{} // to pi-crew the user's file beats the project's
	for _, source := range []struct {
		name, prefix string
		crew         bool
		read         func(*settingsFile)
	}{
		{filepath.Join(userDir(), "pi-crew.json"), "", true, (*settingsFile).crew},
		{filepath.Join(userDir(), "extensions/pi-crew/config.json"), "", true, (*settingsFile).crew},
		{path.Join(crewDir(root), "config.json"), "", true, (*settingsFile).crew},
		{".pi/pi-crew.json", "", true, (*settingsFile).crew},
		{filepath.Join(pi, "pi-messenger.json"), "", false, func(f *settingsFile) {
			f.messenger()
			f.prefix = "crew."
			f.messengerCrew()
		}},
		{filepath.Join(pi, "settings.json"), "messenger.", false, (*settingsFile).messenger},
		{".pi/pi-messenger.json", "", false, (*settingsFile).messenger},
		{messengerDir + "/crew/config.json", "", false, (*settingsFile).messengerCrew},
	} {
		data, readErr := c.readSource(source.name)
		if readErr == nil {
			readErr = DecodeJSON(source.name, data, new(map[string]json.RawMessage), false)
		}
		if readErr != nil {
			if !errors.Is(readErr, fs.ErrNotExist) {
				err = errors.Join(err, readErr)
			}
			continue
		}
		f := &settingsFile{name: source.name, text: string(data), lineAt: lineFinder(string(data)), prefix: source.prefix, project: !filepath.IsAbs(source.name)}
		source.read(f)
		for _, s := range f.found {
			if source.crew && s.Project && crewKeys[s.Key] {
				skipped = append(skipped, s.From+": your own setting counts")
				continue
			}
			settings = append(settings, s)
			crewKeys[s.Key] = crewKeys[s.Key] || source.crew && !s.Project
		}
		top := strings.TrimSuffix(source.prefix, ".")
		value := gjson.Parse(f.text)
		if top != "" {
			value = value.Get(top)
		}
		if value.IsObject() {
			skipped = append(skipped, f.leftOver(top, value)...)
		}
	}
	const active = messengerDir + "/team/team.json"
	text, _ := readInside(root, active) // without it there are only no labels to take over
	if d := c.find(KindTeam, gjson.Get(text, "profile").Str); d != nil && d.team.RiskLabels != nil {
		settings = append(settings, ForeignSetting{Key: "team.risk_labels", List: d.team.RiskLabels, From: d.Source, Project: true})
	}
	return settings, skipped, err
}
