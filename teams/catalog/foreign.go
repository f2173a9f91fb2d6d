package catalog

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"
	"github.com/tidwall/gjson"

	"pimux/teams"
	"pimux/teams/format"
	"pimux/teams/internal/disk"
)

// A foreignFile holds settings of another tool. A relative name is the project's.
type foreignFile struct {
	name string
	kind format.SettingsKind
}

func foreignFiles(root string) []foreignFile {
	pi := filepath.Join(disk.Home(), ".pi/agent")
	return []foreignFile{
		{filepath.Join(disk.UserDir(), "pi-crew.json"), format.CrewSettings},
		{filepath.Join(disk.UserDir(), "extensions/pi-crew/config.json"), format.CrewSettings},
		{path.Join(disk.CrewDir(root), "config.json"), format.CrewSettings},
		{".pi/pi-crew.json", format.CrewSettings},
		{filepath.Join(pi, "pi-messenger.json"), format.MessengerUserSettings},
		{filepath.Join(pi, "settings.json"), format.PiSettings},
		{".pi/pi-messenger.json", format.MessengerSettings},
		{disk.MessengerDir + "/crew/config.json", format.MessengerCrewSettings},
	}
}

// UnreadSettings warns of each of the project's settings files of another tool, until the project's
// own file sets all that could be imported from it.
func UnreadSettings(root string) []string {
	c := newCatalog(root)
	own, missing := c.readSource(".pi/pimux.toml")
	imported, _ := toml.Decode(string(own), new(map[string]any)) // reading the config reports a broken file
	var warnings []string
	for _, source := range foreignFiles(root) {
		if filepath.IsAbs(source.name) || !exists(c.abs(source.name)) {
			continue
		}
		data, _ := c.readSource(source.name) // the import reports a broken file
		settings, _, _ := format.TranslateSettings(source.kind, source.name, data)
		if missing != nil || slices.ContainsFunc(settings, func(s format.ForeignSetting) bool { return !imported.IsDefined(strings.SplitN(s.Key, ".", 2)...) }) {
			tool := "pi-messenger"
			if source.kind == format.CrewSettings {
				tool = "pi-crew"
			}
			warnings = append(warnings, fmt.Sprintf("%s: these settings of %s have no effect in pimux until `pimux init --import` takes them over", source.name, tool))
		}
	}
	return warnings
}

// ForeignSettings translates the settings of pi-crew and pi-messenger, strongest first, and names
// those that have no counterpart. With an error it still returns those of the other files.
func ForeignSettings(root string) (settings []format.ForeignSetting, skipped []string, err error) {
	c := newCatalog(root)
	userKeys := map[string]bool{} // to pi-crew the user's file beats the project's
	for _, source := range foreignFiles(root) {
		data, readErr := c.readSource(source.name)
		if readErr != nil {
			if !errors.Is(readErr, fs.ErrNotExist) {
				err = errors.Join(err, readErr)
			}
			continue
		}
		found, left, readErr := format.TranslateSettings(source.kind, source.name, data)
		err = errors.Join(err, readErr)
		crew := source.kind == format.CrewSettings
		for _, s := range found {
			if crew && s.Project && userKeys[s.Key] {
				skipped = append(skipped, s.From+": your own setting counts")
				continue
			}
			if crew && !s.Project {
				userKeys[s.Key] = true
			}
			settings = append(settings, s)
		}
		skipped = append(skipped, left...)
	}
	const active = disk.MessengerDir + "/team/team.json"
	text, _ := format.ReadInside(root, active) // without it there are only no labels to take over
	if d := c.find(teams.KindTeam, gjson.Get(text, "profile").Str); d != nil && d.Team.RiskLabels != nil {
		settings = append(settings, format.ForeignSetting{Key: "team.risk_labels", List: d.Team.RiskLabels, From: d.Source, Project: true})
	}
	return settings, skipped, err
}
