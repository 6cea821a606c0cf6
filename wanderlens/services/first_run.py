"""Photos for an empty data directory: the real samples, or else a simulation."""

from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

from pipeline.core.errors import UserError
from pipeline.core.progress import ProgressCallback
from wanderlens.settings import Settings
from wanderlens.store.data_directory import DataDirectory
lazy from pipeline.simulation import create_simulation
lazy from pipeline.sources import div400, samples
lazy from pipeline.sources.cleaning import CleanedBatch
lazy from pipeline.sources.format_detection import read_photo_files
lazy from pipeline.sources.http_session import HttpSession
lazy from pipeline.sources.options import ImportOptions
lazy from wanderlens.services.import_photos import import_batches
lazy from wanderlens.services.simulate import store_simulation
lazy from wanderlens.store.importing import read_external_table

type NoticeCallback = Callable[[str], None]

FALLBACK_MESSAGE = "Using simulated photos instead; `sample`, `fetch` or `import` adds real ones."


def ensure_photos(settings: Settings, progress: ProgressCallback, notify: NoticeCallback) -> None:
    """If there are no photos, import the samples; if all fail, `notify` why and simulate some."""
    data_directory = DataDirectory(settings.data)
    if data_directory.get_active_collection().has_photos():
        return
    try:
        import_samples(settings, progress, notify)
    except UserError as error:
        notify(f"{error}\n{FALLBACK_MESSAGE}")
        store_simulation(data_directory, create_simulation(), progress)


def import_samples(settings: Settings, progress: ProgressCallback, notify: NoticeCallback) -> int:
    """Download the samples, store them in one transaction, and return the new photo count.

    `notify` receives each sample's attribution, or the error for which it was skipped. If every
    download fails or `settings.offline` forbids it, raise `UserError` and store nothing.
    """
    batches: list[CleanedBatch] = []
    attributions, errors = [], []
    csv_urls = {samples.DRESDEN: settings.dresden_url, samples.ACADIA: settings.acadia_url}
    with HttpSession(settings.offline) as session, TemporaryDirectory() as directory:
        try:
            batches.append(div400.download_sample(session, settings.sample_url, progress))
            attributions.append(div400.ATTRIBUTION)
        except UserError as error:
            errors.append(error)
        for sample, url in csv_urls.items():
            try:
                path = samples.download_csv_sample(session, sample, url, Path(directory), progress)
            except UserError as error:
                errors.append(error)
            else:
                batches += read_photo_files([path], ImportOptions(), read_external_table, _ignore)
                attributions.append(sample.attribution)
    error_messages = list(dict.fromkeys(map(str, errors)))
    if not batches:
        raise UserError("\n".join(error_messages))
    statistics = import_batches(DataDirectory(settings.data), iter(batches), progress)
    if errors:
        error_messages.append("Continuing without that sample; `sample` downloads it later.")
    notify("\n".join([*attributions, *error_messages]))
    return statistics.added_count


def _ignore(*arguments: object) -> None:
    """Do nothing: a single CSV file has no nested file to report."""
