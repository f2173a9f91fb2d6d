// Pi gives its own packages to the extensions that it loads. Under `node --test` they come from the pinned copy.

import { registerHooks } from "node:module";

const parentURL = new URL("../../../../.tools/pi/", import.meta.url).href;

registerHooks({
  resolve: (specifier, context, next) =>
    next(specifier, specifier.startsWith("@earendil-works/") ? { ...context, parentURL } : context),
});
