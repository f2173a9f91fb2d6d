package api

import "strings"

// The commands that read and change settings.
var (
	Config = define[None, map[string]any](Command{
		Name: "config", Group: GroupSetup, Who: Anyone, Local: true,
		Summary: "Print the effective settings and key bindings",
	})
	ConfigGet = define[ConfigGetArgs, any](Command{
		Name: "config get", Group: GroupSetup, Who: Anyone, Local: true,
		Summary: "Print one setting, or a table of them",
	})
	ConfigSet = define[ConfigSetArgs, ConfigFile](Command{
		Name: "config set", Group: GroupSetup, Who: Person, Local: true,
		Summary: "Change one setting in your config.toml",
	})
	Trust = define[TrustArgs, Trusting](Command{
		Name: "trust", Group: GroupSetup, Who: Person, Local: true,
		Summary: "Let this project's settings and scripts run programs and lift limits",
	})
)

// ConfigGetArgs names a setting.
type ConfigGetArgs struct {
	Key string `json:"key" cli:"KEY" jsonschema:"a dotted key, such as ui.theme"`
}

// ConfigSetArgs is a setting and its new value.
type ConfigSetArgs struct {
	Key   string `json:"key" cli:"KEY" jsonschema:"a dotted key, such as ui.theme"`
	Value string `json:"value" cli:"VALUE" is:"prose"`
}

// ConfigFile is the file that a setting was written to.
type ConfigFile struct {
	Path string `json:"path"`
}

// TrustArgs are the arguments of Trust.
type TrustArgs struct {
	Yes    bool `json:"yes,omitempty" cli:"--yes" jsonschema:"trust without asking"`
	Revoke bool `json:"revoke,omitempty" cli:"--revoke" jsonschema:"take the trust back"`
}

// A Trusting is the result of Trust.
type Trusting struct {
	Path    string `json:"path"`
	Trusted bool   `json:"trusted"`
	// Settings are those in the file that need trust.
	Settings []string `json:"settings"`
	// Scripts are the paths of the project's scripts, which all need it.
	Scripts []string `json:"scripts,omitempty"`
	// Definitions are the paths of those that replace a built-in or load extensions, and of those extensions' code.
	Definitions []string `json:"definitions,omitempty"`
	// Sessions are the ids of those that have now become the user's own.
	Sessions []string `json:"sessions,omitempty"`
}

func (t Trusting) String() string {
	if len(t.Sessions) > 0 {
		return "These sessions are yours now, and can go on: " + strings.Join(t.Sessions, ", ") + "\n" + t.files()
	}
	return t.files()
}

func (t Trusting) files() string {
	switch {
	case t.Trusted && len(t.Definitions) > 0:
		return "The project's settings, definitions and programs are trusted, each until it changes."
	case len(t.Definitions) > 0:
		return "The project's settings, definitions and programs are not trusted."
	case t.Trusted && len(t.Scripts) > 0:
		return "The project's settings and scripts are trusted, each until it changes."
	case len(t.Scripts) > 0:
		return "The project's settings and scripts are not trusted."
	case t.Trusted:
		return t.Path + " is trusted until it changes."
	case len(t.Settings) == 0:
		return "Nothing in " + t.Path + " needs trust."
	}
	return t.Path + " is not trusted."
}
