// The only importer of adapters. Each kind's registry says what the rest of crew may have of that kind.
export * from "./adapters/agents/registry.ts";
export * from "./adapters/forges/registry.ts";
export * from "./adapters/hosts/registry.ts";
export * from "./adapters/notifiers/registry.ts";
export * from "./adapters/sandboxes/registry.ts";
export * from "./adapters/services/registry.ts";
export * from "./adapters/terminals/registry.ts";
export * from "./adapters/trackers/registry.ts";
export * from "./adapters/usage/registry.ts";
