// Builds, with their progress.
import { execute, recordsIfAllowed } from './api.js';
import { h } from './dom.js';
import { duration, instant, sentence, time } from './format.js';
import { literal } from './sql.js';
import { button, card, empty, stateBadge, table } from './widgets.js';

// Null if the user may not see jobs.
export function readJobs(model) {
  const filter = model ? `WHERE model_name = ${literal(model)}` : '';
  return recordsIfAllowed(`SELECT * FROM system.jobs ${filter}
    ORDER BY ended_at DESC NULLS FIRST, job_id DESC LIMIT 10`);
}

function progress(job) {
  if (job.error) return job.error;
  if (job.state === 'FINISHED') return h('progress', { value: 1 });
  return job.state === 'RUNNING' && h('progress', { value: job.pieces_done, max: Math.max(job.piece_count, 1) });
}

export function jobsCard(jobs, refresh) {
  const cancel = (job) => button('Cancel', () => execute(`CANCEL JOB ${job.job_id}`).then(refresh), '.quiet');
  const columns = {
    Job: (job) => `${sentence(job.job_type)} ${job.job_id}`,
    Model: (job) => job.model_name,
    State: (job) => stateBadge(job.state),
    Progress: progress,
    Started: (job) => time(job.started_at),
    '#Took': (job) => job.started_at && job.ended_at && duration(instant(job.ended_at) - instant(job.started_at)),
    '#': (job) => ['WAITING', 'RUNNING'].includes(job.state) && cancel(job),
  };
  return jobs && card('Jobs', table(jobs, columns, empty('No recent jobs', 'Building a model starts one.')));
}
