import type { Dispose } from "../../common/async.ts";
import type { EndpointSettings } from "../../config/sections/endpoints.ts";
import type { Link } from "./link.ts";

/**
 * Takes over the link of an endpoint that turns out to be a known IDE, so that it joins routing by project.
 * Returns undefined for any other server. What it returns is disposed when the link closes.
 */
export type Adopter = (link: Link, settings: EndpointSettings) => Promise<Dispose | undefined>;
