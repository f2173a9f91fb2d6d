package api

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
		Name: "config set", Group: GroupSetup, Who: Anyone, Local: true,
		Summary: "Change one setting in your config.toml",
	})
)

// ConfigGetArgs names a setting.
type ConfigGetArgs struct {
	Key string `json:"key" cli:"KEY" jsonschema:"a dotted key, such as ui.theme"`
}

// ConfigSetArgs is a setting and its new value.
type ConfigSetArgs struct {
	Key   string `json:"key" cli:"KEY" jsonschema:"a dotted key, such as ui.theme"`
	Value string `json:"value" cli:"VALUE"`
}

// ConfigFile is the file that a setting was written to.
type ConfigFile struct {
	Path string `json:"path"`
}
