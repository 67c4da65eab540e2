# frozen_string_literal: true

# Run by itself it adds Sidekiq jobs at one replica, and starts a worker on this file at another.
require 'sidekiq'
require 'sidekiq/api'

class Double
  include Sidekiq::Worker

  def perform(number)
    raise 'a job that fails' if number.negative?

    Sidekiq.redis { |redis| redis.rpush('doubled', 2 * number) }
  end
end

return if Sidekiq.server?

ENV['REDIS_URL'] = "redis://#{ENV.fetch('CURIA_A')}/4"
Sidekiq.redis { |redis| redis.del('doubled') }
[1, -1].each { |number| Double.perform_async(number) }
Double.perform_in(0.1, 2)
worker = spawn({ 'REDIS_URL' => "redis://#{ENV.fetch('CURIA_B')}/4" }, 'sidekiq', '-r', File.expand_path(__FILE__))
begin
  results = Array.new(2) { Sidekiq.redis { |redis| redis.blpop('doubled', timeout: 60).last } }
  raise "the jobs gave #{results}" unless results.sort == %w[2 4]

  sleep 0.05 until Sidekiq::RetrySet.new.size == 1 && Sidekiq::ProcessSet.new.size == 1
ensure
  Process.kill('KILL', worker)
end
