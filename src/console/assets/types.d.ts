// The parts of the API's schemas that the console reads. openapi/fleetwright.json has them whole.

type Json = null | boolean | number | string | Json[] | { [key: string]: Json | undefined };
type Child = Node | string | number | false | null | undefined | Child[];
type Counts = Record<string, number>;

interface Named {
  kind: string;
  name: string;
  cluster?: string;
  namespace?: string;
}

interface Doc extends Named {
  cloud_id?: string;
  labels?: Record<string, string>;
  policy?: { management?: string; on_delete?: string };
  spec: {
    account?: string;
    provider?: string;
    region?: string;
    version?: string;
    description?: string;
    selector?: string;
    size?: number;
    autoscaling?: { min: number; max: number };
    waves?: { selector?: string; max_parallel?: number; soak?: string }[];
  };
}

interface Resource extends Doc {
  id: string;
  project: string;
  generation: number;
  created_at: string;
  status: {
    phase: string;
    reconciling: boolean;
    reason?: string;
    message?: string;
    observed_at?: string;
    cloud_id?: string;
    drift?: { path: string; desired: Json; observed: Json }[];
    observed?: { version?: string; size?: number; ready_nodes?: number; public_endpoint?: string };
    children?: Counts;
    started_by?: string;
    wave?: number;
    clusters?: { name: string; state: string; wave?: number; from?: string; steps: string[]; message?: string }[];
  };
}

interface Page<T> {
  items: T[];
  next_cursor: string | null;
}

interface Summary {
  clusters: number;
  by_provider: Counts;
  by_phase: Counts;
  by_version: Counts;
  resources: Record<string, Counts>;
}

interface Change extends Named {
  action: string;
  fields: { path: string; from: Json; to: Json; effect: string }[];
  warnings: string[];
}

interface LogEvent extends Named {
  time: string;
  type: string;
  actor: string;
  message: string;
  request_id?: string;
}

interface Revision {
  generation: number;
  author: string;
  created_at: string;
  document: Doc;
}

interface FieldError {
  pointer: string;
  message: string;
  line?: number;
}

interface Live {
  element: HTMLElement;
  refresh(): Promise<void>;
}

/** What a page is given: the project that is chosen, and a signal that ends when the user leaves. */
interface View {
  project: string;
  projects: string[];
  parts: string[];
  query: URLSearchParams;
  signal: AbortSignal;
}
