"""What `read`, `redact` and `track` print about doubtful readings and mistyped inputs."""

import csv
import io

import pytest

from alpr_tf import Event, Plate, Result
from alpr_tf.cli.formats import EventPrinter, PhotoPrinter


def last_columns(capsys, count):
    return [row[-count:] for row in csv.reader(io.StringIO(capsys.readouterr().out))]


def test_a_photos_csv_says_which_plates_are_partial(capsys):
    printer = PhotoPrinter("csv", None)
    plates = [Plate("AB1", 0.5, (0, 0, 9, 9), (), False, "AB 1", cut) for cut in (True, False)]
    printer.print(Result("a.jpg", 9, 9, plates))
    printer.print(Result("empty.jpg", 9, 9))
    assert last_columns(capsys, 3) == [
        ["formatted", "page", "partial"],
        ["AB 1", "", "true"],
        ["AB 1", "", "false"],
        ["", "", ""],
    ]


def test_an_events_csv_ends_with_its_groups_and_whether_it_is_partial(capsys):
    printer = EventPrinter("csv", None)
    for cut in (True, False):
        event = Event("AB1", 0.5, 0, 1, 9, (0, 0, 9, 9), formatted="AB 1", partial=cut)
        printer.print(event.to_dict())
    wanted = [["formatted", "partial"], ["AB 1", "true"], ["AB 1", "false"]]
    assert last_columns(capsys, 2) == wanted


@pytest.mark.parametrize("command", [("read", "--json"), ("redact", "--out=a.jpg"), ("classify",)])
@pytest.mark.parametrize("url", ["rtsp:/admin:hunter2@camera/main", "admin:hunter2@camera/a.jpg"])
def test_a_mistyped_url_shows_no_password(run, command, url):
    status, out, err = run(*command, url)
    assert status == 2 and "mistyped URL" in err and "hunter2" not in out + err


def test_a_file_that_is_named_like_a_url_is_read(run, car, tmp_path):
    car.save(tmp_path / "12:30@gate.jpg")
    status, out, _ = run("read", str(tmp_path / "12:30@gate.jpg"), "--json")
    assert status == 0 and "AB123CD" in out
